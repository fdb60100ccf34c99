"""What stands above and below the ops: alias definitions and `{-# ... #-}` sections."""

from __future__ import annotations

from sys import intern

from passlens.ir.attributes import unquote
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.terms import Terms
from passlens.plugins.mlir.reader.tokens import (
    ALIAS,
    SPACE,
    STRING,
    ParseError,
    expected,
    skip_group,
    skip_space,
    skip_string,
)

_DEFINITION = lazy_pattern(rf"({ALIAS}){SPACE}={SPACE}(?:type\s++)?")
_PRINTED_LOCATION = lazy_pattern(r'\n(#loc\d++) = (loc\((?:"[^"\\\n]*+"|[\w :]++|\([#\w ]*+\))*+\))')
_ATOM = lazy_pattern(rf"(?:{ALIAS}|[-+@:\w$.]*[\w$.])?+")
_JOINER = lazy_pattern(rf"{SPACE}(?::|->){SPACE}")
_SECTION_ENTRY = lazy_pattern(rf"{SPACE}(?:([\w$.-]++|{STRING}){SPACE}:{SPACE}(\{{)?|(\}})|,)")


class Definitions:
    def __init__(self, terms: Terms, aliases: dict[str, str]) -> None:
        self._text = terms.text
        self._spelling = terms.spelling
        self.aliases = aliases
        self.metadata: dict[str, str] = {}
        """By path, as in `dialect_resources.builtin.weights`."""

    def read(self, pos: int) -> int | None:
        """The offset after the definition or section at `pos`, if there is one."""
        if self._text.startswith("{-#", pos):
            return self._read_section(pos + 3)
        definition = _DEFINITION.match(self._text, pos)
        if definition is None:
            return None
        name = definition[1]
        earlier = self.aliases.get(name)
        end = self._read_alias(name, definition.end())
        if earlier is not None and earlier != self.aliases[name]:
            self.aliases[name] = earlier
            raise ParseError(pos, f"{name} is already defined; put a `// -----` line between separate modules")
        # A large module ends with a location for every op or two.
        while (printed := _PRINTED_LOCATION.match(self._text, end)) and printed[1] not in self.aliases:
            self.aliases[intern(printed[1])], end = printed[2], printed.end()
        return end

    def _read_alias(self, name: str, start: int) -> int:
        """alias ::= (`#` | `!`) name `=` term ((`:` | `->`) term)*"""
        text = self._text
        if text.startswith("loc(", start):  # there is one for most ops, and few are ever looked at
            end = skip_group(text, start + 3)
            self.aliases[name] = text[start:end]
            return end
        end = self._skip_term(start)
        while joiner := _JOINER.match(text, end):
            end = self._skip_term(joiner.end())
        self.aliases[name] = self._spelling.of(start, end)
        self._spelling.define(name, self.aliases[name])
        return end

    def _skip_term(self, start: int) -> int:
        text = self._text
        atom = _ATOM.match(text, start)
        pos = atom.end() if atom else start
        if text.startswith('"', pos):
            return skip_string(text, pos)
        if pos > start and text.startswith("<", after := skip_space(text, pos)):
            pos = after
        while text.startswith(("<", "(", "[", "{"), pos):
            pos = skip_group(text, pos)
        if pos == start:
            raise expected(text, pos, "an attribute or a type")
        return pos

    def _read_section(self, pos: int) -> int:
        """section ::= `{-#` entries `#-}`;  entry ::= key `:` (`{` entries `}` | value)"""
        text = self._text
        path: list[str] = []
        while (entry := _SECTION_ENTRY.match(text, pos)) and (path or not entry[3]) and len(path) < 8:
            key, opens, closes = entry.groups()
            pos = entry.end()
            if closes:
                path.pop()
            elif key:
                path.append(unquote(key) if key[0] == '"' else key)
                if not opens:
                    pos = self._skip_term(pos)
                    self.metadata[".".join(path)] = self._spelling.of(entry.end(), pos)
                    path.pop()
        pos = skip_space(text, pos)
        if path or not text.startswith("#-}", pos):
            raise expected(text, pos, "'}'" if path else "'#-}'")
        return pos + 3
