"""Normalizes attribute values and types, so that white space, alias names and forms of a number do not matter."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from passlens.diff.comparing.literals import dense, digest, float_bits
from passlens.ir import Module
from passlens.ir.attributes import STRING, entries, items, unquote
from passlens.patterns import lazy_pattern

_TOKEN = lazy_pattern(
    rf"(?P<string>{STRING})"
    r"|(?P<distinct>\bdistinct\[\d+\])"
    r"|dense_resource<\s*(?P<blob>[^<>\s]+)\s*>"
    r'|dense<(?P<elements>"0x[0-9A-Fa-f]*+"|[^<>"]*+)>\s*:\s*(?P<type>\w+<[\w!.]++(?:<\w+>)?>)'
    r"|(?P<alias>[#!][\w$.-]++)(?!<)"
    rf"|@(?P<symbol>{STRING}|[\w$.-]++)"
    r"|(?<![\w.])(?P<number>-?(?:0x[0-9A-Fa-f]++|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?|inf|nan))(?![\w.])"
    r"(?:\s*+:\s*+(?P<of>(?:[su]?i|b?f)\d++)\b)?"
    r"|(?P<gap>(?<=\w)\s++(?=\w))|\s++"
)
_ALIAS = lazy_pattern(rf"{STRING}|([#!][\w$.-]+)")
_BYTE_ESCAPE = lazy_pattern(r'\\(["\\nt])|\\([0-9a-fA-F]{2})|[^\x20-\x7e]+')
_SHORT = 2048
_MAX_DEPTH = 6
_DISTINCT = lazy_pattern(rf"{STRING}|\bdistinct\[(\d+)\]")


class Spelling:
    def __init__(self, module: Module, renamed: Mapping[str, str], untyped: bool) -> None:
        """`renamed` gives symbols their names on the other side. `untyped` drops the types of numbers."""
        self._module = module
        self._renamed = renamed
        self._untyped = untyped
        self._known: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self.blobs: dict[str, str] = {}
        """A digest of each blob that was referred to, by its key in the metadata."""
        self.has_identities = False
        """Some attribute was `distinct[N]`, which is numbered when it is printed."""

    def identities(self, text: str) -> list[str]:
        """The numbers of its distinct attributes, which `of` leaves out."""
        return list(filter(None, _DISTINCT.findall(self._module.resolve(text)))) if "[" in text or "#" in text else []

    def of(self, text: str) -> str:
        """The normal form, which is for comparing and not for showing."""
        known = self._known.get(text)
        if known is None:
            known = self._reduce(text, 0)
            if len(text) < _SHORT:
                self._known[text] = known
        return known

    def _reduce(self, text: str, depth: int) -> str:
        if depth < _MAX_DEPTH and text.startswith("{") and text.endswith("}") and _is_one_bracket(text):
            parts = (f"{key}={self._reduce(value, depth + 1)}" for key, value in sorted(entries(text).items()))
            reduced = f"{{{','.join(parts)}}}"
        elif depth < _MAX_DEPTH and text.startswith("[{") and text.endswith("]") and _is_one_bracket(text):
            reduced = f"[{','.join(self._reduce(item, depth + 1) for item in items(text))}]"
        else:
            reduced = _TOKEN.sub(self._token, text)
        return reduced if len(reduced) < _SHORT else digest(reduced)

    def _token(self, match: re.Match[str]) -> str:
        if match["number"]:
            return self._number(match["number"], match["of"])
        if string := match["string"]:
            return _BYTE_ESCAPE.sub(_escape, string)
        if alias := match["alias"]:
            return self._alias(alias)
        if symbol := match["symbol"]:
            name = unquote(symbol) if symbol[0] == '"' else symbol
            return f"@{self._renamed.get(name, name)!r}"
        if match["type"]:
            elements = dense(match["elements"].strip(), match["type"]) or "".join(match["elements"].split())
            return f"dense<{elements}>:{match['type']}"
        if match["distinct"]:
            self.has_identities = True
            return "distinct[]"
        if match["blob"]:
            return f"dense_resource<{self._blob(match['blob'])}>"
        return " " if match["gap"] else ""

    def _number(self, literal: str, kind: str | None) -> str:
        if "f" in kind if kind else "." in literal or literal.endswith(("inf", "nan")):
            kind = "f32" if self._untyped else kind or "f64"
            try:
                return f"{float_bits(literal, kind).hex()}:{kind}"
            except ValueError:
                return f"{literal}:{kind}"
        return literal if self._untyped or kind in (None, "i64") else f"{literal}:{kind}"

    def _alias(self, name: str) -> str:
        """Definitions are reduced from the inside out: a chain of them may be longer than Python's stack."""
        definitions, reduced = self._module.aliases, self._aliases
        if name not in definitions:
            return name
        pending = [] if name in reduced else [(name, False)]
        while pending:
            alias, ready = pending.pop()
            if ready:
                reduced[alias] = self._reduce(definitions[alias], 0)
            elif alias not in reduced:
                reduced[alias] = "(recursive)"
                pending.append((alias, True))
                pending += [(inner, False) for inner in _ALIAS.findall(definitions[alias]) if inner in definitions]
        return reduced[name]

    @cached_property
    def _blob_keys(self) -> dict[str, str]:
        """A blob's key in the metadata is its section, its dialect and its name."""
        return {key.split(".", 2)[-1]: key for key in self._module.metadata}

    def _blob(self, name: str) -> str:
        key = self._blob_keys.get(name.strip('"'), "")
        if key and key not in self.blobs:
            self.blobs[key] = digest(self._module.metadata[key].upper())
        return self.blobs.get(key, name)


def _is_one_bracket(text: str) -> bool:
    """Tells `{a, b}` from `{a} to {b}`, of which `items` would see only the start."""
    return "".join(",".join(items(text)).split()) == "".join(text[1:-1].split())


def _escape(match: re.Match[str]) -> str:
    if match[1]:
        content = {"n": b"\n", "t": b"\t"}.get(match[1], match[1].encode())
    else:
        content = bytes.fromhex(match[2]) if match[2] else match[0].encode(errors="replace")
    return "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in content)
