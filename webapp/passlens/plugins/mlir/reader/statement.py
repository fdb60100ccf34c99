"""Cuts an op in custom syntax into tokens and bracketed groups, and finds its end, without knowing its grammar."""

from __future__ import annotations

from typing import NamedTuple

from passlens.ir import Operation
from passlens.ir.attributes import entries
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.dialects import STANDARD_DEFAULTS, UNPREFIXED, dialect_named
from passlens.plugins.mlir.reader.syntax import TERMINATORS, Syntax
from passlens.plugins.mlir.reader.terms import Terms, merged
from passlens.plugins.mlir.reader.tokens import (
    ALIAS,
    LABEL,
    NAME,
    RESULTS,
    SPACE,
    STRING,
    SYMBOL,
    USE,
    VALUE,
    ParseError,
    expected,
    skip_group,
    skip_space,
    skip_string,
    skip_token,
)

_CONTINUATIONS = frozenset(
    {"attributes", "to", "into", "from", "by", "then", "else", "do", "device", "name", "ins", "outs"}
)
_NEED_MORE = frozenset({",", "=", "applies"})
_BEFORE_TYPES = (":", "->", "to", "into")
_MAX_OPEN_BRACKETS = 64

_TOKEN = lazy_pattern(
    rf"{SPACE}(?:(?P<value>{USE})|(?P<label>{LABEL})|(?P<symbol>{SYMBOL})"
    rf"|(?P<word>(?:tensor|memref|vector|tuple|complex)\s++(?=<)|{NAME}|{ALIAS})"
    r"|(?P<number>-?\d(?:[eE][-+]\d|[\w.])*+)|(?P<string>\")|(?P<group>[([{]|<(?![\s=]))"
    r"|(?P<mark>->|=>|::|[<>=]=|\.\.\.|[-,:=*+?|<>/&~])|(?P<closer>[])]))"
)
_REFERENCE = lazy_pattern(rf"{STRING}|//[^\n]*+|({USE}|{LABEL})")
_ASSIGNS_OP = rf"{SPACE}=(?![=>]){SPACE}(?:(\w++\.[A-Za-z_]|{STRING}{SPACE}\()|(?=[A-Za-z_]))"
_RESULTS = lazy_pattern(RESULTS + _ASSIGNS_OP)
_LAST_RESULT = lazy_pattern(rf"{VALUE}(?::\d++)?+{_ASSIGNS_OP}")
_GENERIC = lazy_pattern(rf"{STRING}{SPACE}\(")
_ALIAS_DEFINITION = lazy_pattern(rf"{ALIAS}{SPACE}=")
_OPENS_REGION = lazy_pattern(r"(?!\w++ %)[^\n{]{0,400}\{\s*\n")
"""A keyword with a further region of the same op. A word that is followed by a value is the next op's name."""
_CLOSED_ON_LINE = lazy_pattern(r"\{[^\n{}]{0,400}\}")
_VALUES_IN_BRACES = lazy_pattern(rf"\{{{USE}(?:, {USE})*+\}}")
_PROPERTIES = lazy_pattern(r"<\s*+\{")
_BRACES = lazy_pattern(
    rf"\{{{SPACE}(?:(?P<empty>\}})|(?P<lone>{NAME}){SPACE}\}}|(?P<entry>(?:{NAME}|{STRING}){SPACE}[=,}}])"
    rf"|(?P<op>\^|{RESULTS}{SPACE}={SPACE}[A-Za-z_\"]|{STRING}\s*+\(|\w++\.[A-Za-z_]|(?:{'|'.join(UNPREFIXED)})\b))"
)
_STRING_OR_REGION = lazy_pattern(
    rf"{STRING}|//[^\n]*+|(\{{){SPACE}"
    rf'(?:\^|{RESULTS}{SPACE}={SPACE}[A-Za-z_"]|"[\w.]++"\(|\w++\.[\w.]++(?=\s){SPACE}[^=,}}])'
)


class Item(NamedTuple):
    kind: str
    """value, label, symbol, word, number, string, group, mark or region"""
    text: str
    """As `Respeller` gives it."""
    start: int
    end: int


class Reference(NamedTuple):
    """A value's name or a block's label."""

    name: str
    start: int
    end: int
    item: int
    location: str | None = None
    """That of a loop's counter."""


class Statement:
    """What has been read of one op. Attribute dictionaries are gathered apart from the other items."""

    def __init__(self, terms: Terms, syntax: Syntax, op: Operation, end: int, dialect: str) -> None:
        self._terms = terms
        self._text = terms.text
        self._syntax = syntax
        self._start = op.start
        self._is_bare = "." not in self._text[op.name_offset : end] and dialect not in STANDARD_DEFAULTS
        """The op is written without its dialect. The ops in its regions may then be too."""
        self._dialect = dialect
        self._open_brackets = 0
        self._typed = False
        self.end = end
        self.regions = 0
        self.items: list[Item] = []
        self.references: list[Reference] = []
        self.attributes: dict[str, str] = {}

    def read_to_region(self) -> int | None:
        """Reads on. Gives the offset after the `{` of the next region, or None at the end of the op."""
        text = self._text
        if self.regions and self._syntax.ends_with_region:
            return None
        while (token := _TOKEN.match(text, self.end)) and (kind := token.lastgroup):
            start, end = token.span(kind)
            if kind == "word" and self._skip_location_of_counter(start):
                continue
            if not self._open_brackets and self._starts_something_else(kind, start, end):
                return None
            if kind == "group":
                if text[start] == "{" and self._is_region(start):
                    return end
                self._read_group(start)
            elif kind == "closer":
                if not self._open_brackets:
                    raise ParseError(start, f"this {text[start]!r} closes nothing")
                self._open_brackets -= 1
                self._add("mark", start, end)
            elif kind == "string":
                self._add(kind, start, skip_string(text, start))
            elif kind == "word" and text.startswith("<", end):
                self._add(kind, start, skip_group(text, end))
            else:
                self._add(kind, start, end)
        pos = skip_space(text, self.end)
        if self._open_brackets or text[pos : pos + 1] not in ("}", ""):
            raise expected(text, pos, "a closing bracket" if self._open_brackets else "the rest of the operation")
        return None

    def _skip_location_of_counter(self, start: int) -> bool:
        """With debug information a loop is printed as `affine.for %i loc(...) = 0`."""
        if not (self._syntax.induction and self.last == "%" and len(self.items) == 1):
            return False
        location, end = self._terms.read_location(start)
        if location is not None:
            self.end = end
            self.references[0] = self.references[0]._replace(end=end, location=location)
        return location is not None

    def add_region(self, start: int, end: int) -> None:
        self.items.append(Item("region", "{}", start, end))
        self.regions += 1
        self.end = end

    @property
    def last(self) -> str:
        """The last item, unless a dictionary came after it."""
        return self.items[-1].text if self.items and self.items[-1].end == self.end else ""

    def _add(self, kind: str, start: int, end: int) -> None:
        spelled = self._terms.spelling.of(start, end)
        if kind == "word" and spelled.startswith("{") and self.last != "=":  # an alias of a dictionary
            self.attributes |= entries(spelled)
        else:
            self.references += self._references(start, end)
            self.items.append(Item(kind, spelled, start, end))
            self._typed = self._typed or spelled in (":", "->")
        self.end = end

    def _references(self, start: int, end: int) -> list[Reference]:
        text = self._text
        if text.find("%", start, end) < 0 and text.find("^", start, end) < 0:
            return []
        found = _REFERENCE.finditer(text, start, end)
        return [Reference(match[1], *match.span(), len(self.items)) for match in found if match[1]]

    def _read_group(self, start: int) -> None:
        text = self._text
        if self._read_attributes(start):
            return
        end = skip_group(text, start)
        if self._holds_region(start, end):
            if self._open_brackets == _MAX_OPEN_BRACKETS:
                raise ParseError(start, f"a region lies within more than {_MAX_OPEN_BRACKETS} brackets")
            self._open_brackets += 1
            self._add("mark", start, start + 1)
        else:
            self._add("group", start, end)

    def _holds_region(self, start: int, end: int) -> bool:
        text = self._text
        if text[start] not in "([" or self._syntax.ends_with_region or text.find("{", start, end) < 0:
            return False
        return any(match[1] for match in _STRING_OR_REGION.finditer(text, start, end))

    def _read_attributes(self, start: int) -> bool:
        """Reads a dictionary of attributes or properties, if the bracket at `start` opens one."""
        text = self._text
        properties = _PROPERTIES.match(text, start)
        brace = properties.end() - 1 if properties else start
        inside = _BRACES.match(text, brace)
        keywords = 2 if [item.text for item in self.items[-2:]] == ["attrs", "="] else int(self.last == "attributes")
        if inside is None or inside.lastgroup == "op" or (self.last == "=" and not keywords):
            return False
        if self._syntax.leading_braces and not self.items:
            return False
        try:
            attributes, end = self._terms.read_dictionary(brace)
        except ParseError as error:
            if self._is_other_syntax(brace, error.offset):
                return False
            raise
        if self._references(brace, end):
            return False
        del self.items[len(self.items) - keywords :]
        self.attributes = merged(self.attributes, attributes)
        self.end = skip_token(text, end, ">") if properties else end
        return True

    def _is_other_syntax(self, brace: int, fault: int) -> bool:
        """Whether braces that are no dictionary are the op's own syntax, rather than a dictionary with a fault."""
        text = self._text
        if text.startswith("%", fault):
            return text.find("\n", text.rfind("=", 0, fault), fault) < 0
        return not self._syntax.known and self._syntax.has_regions is None and bool(_CLOSED_ON_LINE.match(text, brace))

    def _is_region(self, start: int) -> bool:
        syntax = self._syntax
        if syntax.has_regions is False or self.last == "attributes" or (syntax.leading_braces and not self.items):
            return False
        if _VALUES_IN_BRACES.match(self._text, start):
            return False
        if syntax.ends_with_region:
            return True
        inside = _BRACES.match(self._text, start)
        if inside is None:
            return bool(syntax.has_regions) or (self._is_bare and self._text.startswith("{\n", start))
        spans_lines = "\n" in inside[0]
        awaited = bool(syntax.has_regions) and (not self.regions or self.last.isalnum())
        if inside.lastgroup == "empty":
            return spans_lines or awaited
        if name := inside["lone"]:
            return name.rpartition(".")[2] in TERMINATORS or ((spans_lines or awaited) and "." in name)
        return inside.lastgroup == "op"

    def _starts_something_else(self, kind: str, start: int, end: int) -> bool:
        """Whether the token is this op's location, or belongs to the next op, block or alias."""
        text, last = self._text, self.last
        new_line = text.find("\n", self.end, start) >= 0
        if kind == "value":
            return self._starts_results(start, new_line)
        if last in _NEED_MORE:
            return False
        if kind == "word":
            return self._word_starts_something_else(text[start:end], start, new_line)
        if kind == "string":
            awaited = self._syntax.names_op and not any(item.kind == "string" for item in self.items)
            may_end = new_line or self._typed or self._syntax.known
            return may_end and not awaited and bool(_GENERIC.match(text, start))
        if kind == "label":
            after = skip_space(text, end)
            end = skip_group(text, after) if text.startswith("(", after) else end
            return text.startswith(":", skip_space(text, end) if new_line else end)
        return text.startswith("{-#", start)

    def _starts_results(self, start: int, new_line: bool) -> bool:
        # In a list only one name is looked at, or each operand would look at all that follow it.
        in_list = self.last == ","
        results = (_LAST_RESULT if in_list else _RESULTS).match(self._text, start)
        if results is None:
            return (
                new_line
                and self._typed
                and self.last not in (*_NEED_MORE, *_BEFORE_TYPES)
                and self._is_outdented(start)
            )
        if self._syntax.induction and not self.items:
            return False
        return bool(results[1]) or (not in_list and (new_line or self._typed or self._syntax.known))

    def _word_starts_something_else(self, word: str, start: int, new_line: bool) -> bool:
        text, syntax = self._text, self._syntax
        if word == "loc":
            return text.startswith("(", skip_space(text, start + 3))
        if word[0] in "#!":
            return new_line and self.last not in _BEFORE_TYPES and bool(_ALIAS_DEFINITION.match(text, start))
        finished = self._typed or self.last == "{}"
        if "." in word or word in UNPREFIXED:
            described = syntax.known or syntax.ends_with_region
            return new_line or finished or described or word.rpartition(".")[2] in TERMINATORS
        if word in _CONTINUATIONS or self.last in _BEFORE_TYPES:
            return False
        if dialect_named(self._dialect).any_word_is_op:
            return True
        awaits_region = syntax.has_regions and (syntax.known or not self.regions)
        if not new_line or awaits_region or _OPENS_REGION.match(text, start):
            return False
        may_end = finished or (not syntax.known and self._dialect not in STANDARD_DEFAULTS)
        return may_end and self._is_outdented(start)

    def _is_outdented(self, pos: int) -> bool:
        """A line that is indented no further than an op that could be complete does not continue it."""
        text = self._text
        return pos - text.rfind("\n", 0, pos) <= self._start - text.rfind("\n", 0, self._start)
