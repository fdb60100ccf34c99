"""Turns protobuf's text format into its wire format.

The library's parser takes ten times as long, keeps no positions and gives nothing for a file with an error in it.
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from passlens.inputs import wire
from passlens.patterns import lazy_pattern
from passlens.plugins.tensorflow.graphdef.literals import STRING, UnknownNameError, encode_scalar, unescape
from passlens.plugins.tensorflow.graphdef.schema import FIELDS, Field

MAX_DEPTH = 90
"""Below the 100 levels at which protobuf, and so TensorFlow, gives up."""
_UNKNOWN_TAG = wire.tag(2047, wire.SIZED)
_LONGEST_REUSED = 4096
_GAP = r"\s*+(?:#[^\n]*+\s*+)*+"
_SKIP = lazy_pattern(_GAP)
_STEP = lazy_pattern(
    rf"{_GAP}(?:[,;]{_GAP})?+(?:([}}>])|([A-Za-z_]\w*+|\[[\w./ -]++\]){_GAP}(:{_GAP})?+"
    rf"""(?:([{{<])|"([^"\\\n]*+)"(?!{_GAP}["']))?+)"""
)
_END = lazy_pattern(rf"{_GAP}[,;]?{_GAP}")
_STRING = lazy_pattern(STRING)
_WORD = lazy_pattern(r"-?[ ]*+[\w.+-]++")
_CLOSERS = {"{": "}", "<": ">"}
_SIZED_TAGS = {f.number: wire.tag(f.number, wire.SIZED) for fields in FIELDS.values() for f in fields.values()}
_WITH_SPANS = ("NodeDef", "FunctionDef")
_HOLDS_NODES = frozenset({"SavedModel", "MetaGraphDef", "GraphDef", "Library", *_WITH_SPANS})
_IGNORED = Field(0, "Skipped", True)


class _TextProtoError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        self.offset, self.message = offset, message


@dataclass(slots=True)
class Span:
    start: int
    name: int
    end: int = -1


@dataclass(slots=True)
class _Frame:
    """A message whose closing bracket is still to come."""

    type: str
    field: Field | None
    """None for one that the schema lacks."""
    start: int
    closer: str
    in_list: bool = False
    span: Span | None = None
    parts: list[bytes] = dataclasses.field(default_factory=list)


class EncodedText:
    """The text as the encoded message `root`. After an error, `data` holds what came before it."""

    def __init__(self, text: str, root: str) -> None:
        self._text = text
        self._frames = [_Frame(root, None, 0, "")]
        self._known: dict[str, bytes] = {}
        self.spans: list[Span] = []
        """Of the nodes and functions, in the order of the text and so of `data`."""
        self.unknown: dict[str, int] = {}
        """What the schema lacks, with the offset where each first stands."""
        self.error: tuple[int, str] | None = None
        try:
            self._read()
        except _TextProtoError as error:
            self.error = error.offset, error.message
            while len(self._frames) > 1:
                if self._frames[-1].type in _HOLDS_NODES:
                    self._close(error.offset)
                else:
                    self._frames.pop()
        self.data = b"".join(self._frames[0].parts)

    def _read(self) -> None:
        text, frames, at = self._text, self._frames, 0
        step, varint = _STEP.match, wire.varint
        while match := step(text, at):
            closer, name, colon, opener, plain = match.groups()
            frame, at = frames[-1], match.end()
            if closer:
                if closer != frame.closer:
                    raise _TextProtoError(at - 1, f"this `{closer}` closes nothing")
                self._close(at)
                if frame.in_list:
                    at = self._next_message(frame.field, at, first=False)
                continue
            found = FIELDS[frame.type].get(name)
            if plain is not None and found and colon and found.type in ("string", "bytes"):
                content = plain.encode(errors="replace")
                frame.parts += (_SIZED_TAGS[found.number], varint(len(content)), content)
                if name == "name":
                    self._mark_name(match.start(5) - 1)
                continue
            start = match.start(2)
            if found is None:
                found = self._unknown_field(name, start)
            if opener:
                skipped = self._reuse_attribute(start, at) if found and found.type == "AttrEntry" else None
                at = skipped or self._open(found, start, at)
            else:
                at = self._values(name, found, start, at if plain is None else match.start(5) - 1, bool(colon))
        self._finish(at)

    def _finish(self, at: int) -> None:
        rest = _END.match(self._text, at)
        at = rest.end() if rest else at
        if at < len(self._text):
            raise _TextProtoError(at, "expected the name of a field")
        if len(self._frames) > 1:
            raise _TextProtoError(
                len(self._text.rstrip()), f"the text ends where `{self._frames[-1].closer}` is expected"
            )

    def _mark_name(self, at: int) -> None:
        frame = self._frames[-2 if self._frames[-1].type == "OpDef" else -1]
        if frame.span:
            frame.span.name = at

    def _unknown_field(self, name: str, start: int) -> Field | None:
        frame = self._frames[-1]
        if frame.type == "Skipped":
            return _IGNORED
        if len(self._frames) == 1 and name == "graph_def":
            raise _TextProtoError(start, "a MetaGraphDef follows a GraphDef: put each in a file of its own")
        self.unknown.setdefault(f"field `{name}`", start)
        return None

    def _reuse_attribute(self, start: int, at: int) -> int | None:
        """Most attributes repeat an earlier one letter for letter. If this one does, reuse it and give its end."""
        text = self._text
        line = text.rfind("\n", max(0, start - 64), start)
        ending = f"{text[line:start]}}}" if text.startswith("\n", at) and line >= 0 else "} }"
        end = text.find(ending, at, at + _LONGEST_REUSED) + len(ending)
        encoded = self._known.get(text[start:end]) if end > at else None
        if encoded is None:
            return None
        holder = self._frames[-1]
        holder.parts += (_SIZED_TAGS[FIELDS[holder.type]["attr"].number], encoded)
        return end

    def _open(self, found: Field | None, start: int, at: int, in_list: bool = False) -> int:
        if found and found.type not in FIELDS:
            raise _TextProtoError(at - 1, "expected a single value, not a message")
        if len(self._frames) > MAX_DEPTH:
            raise _TextProtoError(start, f"messages are nested more than {MAX_DEPTH} deep")
        frame = _Frame(found.type if found else "Skipped", found, start, _CLOSERS[self._text[at - 1]], in_list)
        if frame.type in _WITH_SPANS:
            frame.span = Span(start, start)
            self.spans.append(frame.span)
        self._frames.append(frame)
        return at

    def _close(self, end: int) -> None:
        frame = self._frames.pop()
        if frame.field is None:
            self._keep_unknown(frame.start, end)
        elif frame.type != "Skipped":
            content = b"".join(frame.parts)
            encoded = wire.varint(len(content)) + content
            self._frames[-1].parts += (_SIZED_TAGS[frame.field.number], encoded)
            if frame.span:
                frame.span.end = end
            elif frame.type == "AttrEntry" and end - frame.start < _LONGEST_REUSED and not frame.in_list:
                self._known[self._text[frame.start : end]] = encoded

    def _keep_unknown(self, start: int, end: int) -> None:
        """Encodes it as an unknown field, so that a comparison still sees when it differs."""
        content = " ".join(self._text[start:end].split()).encode(errors="replace")
        self._frames[-1].parts += (_UNKNOWN_TAG, wire.varint(len(content)), content)

    def _skip(self, at: int) -> int:
        gap = _SKIP.match(self._text, at)
        return gap.end() if gap else at

    def _next_message(self, found: Field | None, at: int, first: bool) -> int:
        """Opens the next message of a `[{...}, {...}]` list, or passes its end."""
        at = self._skip(at)
        if self._text.startswith("]", at):
            return at + 1
        if not first:
            if not self._text.startswith(",", at):
                raise _TextProtoError(at, "expected `,` or `]`")
            at = self._skip(at + 1)
        if not self._text.startswith(("{", "<"), at):
            raise _TextProtoError(at, "expected `{`")
        return self._open(found, at, at + 1, in_list=True)

    def _values(self, name: str, found: Field | None, start: int, at: int, colon: bool) -> int:
        """`name: value` or `name: [value, ...]`."""
        text = self._text
        listed = text.startswith("[", at)
        if listed and text.startswith(("{", "<", "]"), self._skip(at + 1)):
            return self._next_message(found, at + 1, first=True)
        if found and found is not _IGNORED and found.type in FIELDS:
            raise _TextProtoError(at, f"expected `{{` after `{name}`")
        if not colon:
            raise _TextProtoError(at, f"expected `:` or `{{` after `{name}`")
        if name == "name":
            self._mark_name(at)
        if not listed:
            return self._value(found, start, at)
        while True:
            at = self._skip(self._value(found, at + 1, self._skip(at + 1)))
            if text.startswith("]", at):
                return at + 1
            if not text.startswith(",", at):
                raise _TextProtoError(at, "expected `,` or `]`")

    def _value(self, found: Field | None, start: int, at: int) -> int:
        try:
            literal, end = self._literal(at)
            if found is None:
                self._keep_unknown(start, end)
            elif found is not _IGNORED:
                self._frames[-1].parts.append(encode_scalar(found, literal))
        except UnknownNameError as error:
            self.unknown.setdefault(str(error), at)
            self._keep_unknown(start, end)
        except ValueError as error:
            raise _TextProtoError(at, str(error)) from None
        return end

    def _literal(self, at: int) -> tuple[str | bytes, int]:
        """A number or a name as text, or the bytes of a string, which may be written in pieces."""
        pieces, end = [], at
        while string := _STRING.match(self._text, self._skip(end)):
            pieces.append(unescape(string[0][1:-1]))
            end = string.end()
        if pieces:
            return b"".join(pieces), end
        if word := _WORD.match(self._text, at):
            return word[0], word.end()
        raise ValueError("this string is not closed" if self._text.startswith(('"', "'"), at) else "expected a value")
