"""From the items of an op in custom syntax to the types and attributes that generic syntax would show."""

from __future__ import annotations

import re
from collections.abc import Sequence

from passlens.ir import Operation
from passlens.ir.model import INLINE
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.statement import Item, Statement
from passlens.plugins.mlir.reader.syntax import TERMINATOR, CustomForm, Syntax
from passlens.plugins.mlir.reader.terms import OpFields, Terms

_WORDS = lazy_pattern(r"[^][(){}%^,:=\s]+")
_PLAIN_OPERANDS = lazy_pattern(r"\(?[%, ]*\)?(?: ?\{\})?")
_OUTPUT_MARKS = ("->", "to", "into")
_TYPED_OPERANDS = lazy_pattern(r"(?<=%) : (?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+(?=\))")


def split_types(terms: Terms, items: Sequence[Item], op: Operation, count: int) -> CustomForm:
    """Separates the types, wherever they stand, from the rest."""
    written = CustomForm(op, count)
    rest: list[Item] = []
    signature: list[Item] = []
    index, after_types = 0, False
    while index < len(items):
        mark = items[index].text
        starts_types = mark in (":", "->") or ((after_types or not index) and mark in ("to", "into", "from"))
        types, end = _read_types(terms, items, index + 1) if starts_types else ([], index + 1)
        if end == index + 1:
            if after_types and items[index].kind != "region" and mark != "=":
                written.plain = False
            rest.append(items[index])
        else:
            signature += items[index:end]
            if mark in _OUTPUT_MARKS:
                written.outputs = types
            elif mark == ":":
                written.plain &= not written.listed  # Of two lists, either may be an attribute's.
                written.listed = types
        index, after_types = end, end > index + 1
    written.whole, written.text, written.signature = _join(items), _join(rest), _join(signature)
    return written


def _read_types(terms: Terms, items: Sequence[Item], index: int) -> tuple[list[str], int]:
    types: list[str] = []
    end = index
    while index < len(items) and (more := terms.types_in(items[index].text)) is not None:
        types += more
        end = index + 1
        if end == len(items) or items[end].text != ",":
            break
        index += 2
    return types, end


def _join(items: Sequence[Item]) -> str:
    """Spaces the items in one way, whatever the way they were written."""
    pieces: list[str] = []
    previous = None
    for item in items:
        is_applied = item.text[0] in "([" and previous in ("word", "symbol", "string", "value", "label")
        if pieces and not is_applied and item.text != ",":
            pieces.append(" ")
        pieces.append(item.text)
        previous = item.kind
    return "".join(pieces)


def generic_fields(terms: Terms, statement: Statement, written: CustomForm, syntax: Syntax) -> OpFields:
    types = syntax.results(written)
    understood = len(types) == written.count or (not written.count and syntax.known)
    attributes = syntax.implied(written) if syntax.implied else {}
    text = written.text
    for clause in syntax.clauses:
        if match := re.search(clause.pattern, text):
            attributes |= clause.meaning(*match.groups())
            text = text[: match.start()] + text[match.end() :]
    if syntax.value and text:
        attributes[syntax.value] = f"{text} {written.signature}".strip()
    elif inline := _left_over(text, written, syntax, understood):
        attributes[INLINE] = inline
    result_types = types if understood else [None] * written.count
    return terms.fields(attributes | statement.attributes, _operand_types(written, syntax), result_types)


def _operand_types(written: CustomForm, syntax: Syntax) -> Sequence[str]:
    if written.outputs is None:
        return written.listed if syntax is TERMINATOR else ()
    return written.listed if syntax.known and syntax is not TERMINATOR and written.signature.startswith(": (") else ()


def _left_over(text: str, written: CustomForm, syntax: Syntax, understood: bool) -> str:
    """The text that no operand, type or named attribute accounts for. It is kept so that a diff sees it."""
    if syntax.known:
        text = _TYPED_OPERANDS.sub("", text)
        says_nothing = set(_WORDS.findall(text)) <= set(syntax.keywords.split())
    else:
        says_nothing = bool(_PLAIN_OPERANDS.fullmatch(text))
    types_are_kept = understood and (syntax.known or written.count > 0)
    return f"{'' if says_nothing else text.strip(' ,')} {'' if types_are_kept else written.signature}".strip()
