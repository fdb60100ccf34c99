"""What a plugin needs to describe the custom syntax of a dialect's ops. See `Dialect` and `Syntax`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple

from passlens.ir import Operation
from passlens.ir.attributes import items
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.spelling import splat
from passlens.plugins.mlir.reader.terms import Argument
from passlens.plugins.mlir.reader.tokens import STRING, SYMBOL
from passlens.registry import Seam

TERMINATORS = frozenset({"yield", "return", "fetch", "terminator", "condition", "reduce", "in_parallel"})
_SHAPED = lazy_pattern(r"(tensor|memref|vector)<((?:(?:\d+|[?*]|\[\d+\])x)*)(.*)>")


@dataclass(slots=True, eq=False, repr=False)
class CustomForm:
    """The text of an op in custom syntax, split into its types and the rest."""

    op: Operation
    count: int
    """How many results are named."""
    whole: str = ""
    """All but the dictionaries. Each value is `%` and each region `{}`."""
    text: str = ""
    """The same without the types."""
    listed: Sequence[str] = ()
    """The types after `:`."""
    outputs: Sequence[str] | None = None
    """The types after `->`, `to` or `into`."""
    plain: bool = True
    """Nothing unusual follows the types."""
    signature: str = ""
    """The text of those types."""


Types = Sequence[str | None]
ResultRule = Callable[[CustomForm], Types]
ArgumentRule = Callable[[CustomForm, list[Argument]], list[Argument]]


class Clause(NamedTuple):
    """Syntax that stands for attributes. `meaning` is given the pattern's groups."""

    pattern: str
    meaning: Callable[..., dict[str, str]]


def unambiguous(written: CustomForm) -> Types:
    """For an op that we do not know. A lone type may be an operand's, so it counts only where there are none."""
    if not written.plain or not written.count:
        return ()
    if written.outputs is not None:
        return written.outputs
    return () if written.op.operands else written.listed


def trailing(written: CustomForm) -> Types:
    """The types after the arrow, else a type for each result, else the last type for all."""
    if written.outputs is not None:
        return written.outputs
    return written.listed if len(written.listed) == written.count else [*written.listed[-1:]] * written.count


def outputs(written: CustomForm) -> Types:
    return written.outputs or ()


def fixed(*types: str) -> ResultRule:
    return lambda written: types


def element(written: CustomForm) -> Types:
    """The element type of the first listed type."""
    shaped = _SHAPED.fullmatch(written.listed[0]) if written.listed else None
    return [_first_of(shaped[3])] if shaped else ()


def boolean_like(type: str) -> str:
    """The type of the same shape with `i1` elements."""
    shaped = _SHAPED.fullmatch(type)
    return f"{shaped[1]}<{shaped[2]}i1{shaped[3].removeprefix(_first_of(shaped[3]))}>" if shaped else "i1"


def _first_of(parameters: str) -> str:
    return next(iter(items(f"<{parameters}>")), "")


def yielded(written: CustomForm) -> Types:
    """The types of what the op's last terminator is given."""
    inside = written.op.children()
    return [value.type for value in inside[-1].operands] if inside else ()


def typed(arguments: list[Argument], types: Types) -> list[Argument]:
    """The arguments with those types, if there is one for each."""
    if len(arguments) != len(types):
        return arguments
    return [replace(argument, type=type) for argument, type in zip(arguments, types, strict=True)]


def listed_arguments(written: CustomForm, arguments: list[Argument]) -> list[Argument]:
    return typed(arguments, written.listed)


def attribute(name: str, pattern: str, spelling: str = "{}") -> Clause:
    """A clause whose groups fill in the value of one attribute."""
    return Clause(pattern, lambda *groups: {name: spelling.format(*groups)})


def ignored(pattern: str) -> Clause:
    """Text that only repeats what operands, arguments or implied attributes say."""
    return Clause(pattern, dict)


def flag(name: str, keyword: str | None = None, value: str = "unit") -> Clause:
    return attribute(name, rf"\b{keyword or name}\b", value)


def integer(name: str, prefix: str, type: str = "i64") -> Clause:
    return attribute(name, rf"{prefix}(-?\d+)", f"{{}} : {type}")


def integers(name: str, prefix: str) -> Clause:
    return Clause(rf"{prefix}\[([-\d, ]*)\]", lambda numbers: {name: array(numbers)})


def array(numbers: str, type: str = "i64") -> str:
    return f"array<{type}: {numbers}>" if numbers else f"array<{type}>"


def dense(elements: str, shape: str, type: str = "i64") -> str:
    return splat(f"dense<{elements}> : tensor<{shape}x{type}>")


def string(name: str, prefix: str = "", suffix: str = "") -> Clause:
    return attribute(name, f"{prefix}({STRING}){suffix}")


def symbol(name: str) -> Clause:
    return attribute(name, f"({SYMBOL})")


class OneLine(NamedTuple):
    """The short form `name keyword "op"(...)`, which stands for a region with that op and a terminator."""

    keyword: str
    terminator: str
    token: str
    """The type of the result that follows those of the wrapped op."""


class Syntax(NamedTuple):
    """How one op is written. Whatever no field accounts for is kept in the attribute `INLINE`."""

    results: ResultRule = unambiguous
    """Gives the types of its results."""
    clauses: Sequence[Clause] = ()
    """The parts of its text that stand for attributes."""
    keywords: str = ""
    """Words that are only punctuation, such as `to` and `step`, separated by spaces."""
    value: str | None = None
    """The name of the attribute that the whole text stands for, as with a constant."""
    implied: Callable[[CustomForm], dict[str, str]] | None = None
    """Attributes that follow from the shape of the text."""
    operand_order: Callable[[CustomForm], Sequence[int]] | None = None
    """The places, as written, of MLIR's first, second and further operands. A repeated one may be left out."""
    arguments: ArgumentRule | None = None
    """From the names that the text binds for a region to the region's arguments."""
    shares_arguments: bool = False
    """All regions have the arguments of the first."""
    rebinds_operands: bool = False
    """Its regions' arguments have the names of its operands."""
    has_regions: bool | None = False
    """None if that is not known."""
    optional_regions: bool = False
    last_region_first: bool = False
    """The region that is written last is MLIR's first."""
    ends_with_region: bool = False
    dialect: str | None = None
    """The dialect of the ops in its regions that are written without one."""
    argument_token: str | None = None
    """The type of a hidden argument `%x.ctl` that follows each argument `%x` of a function."""
    induction: bool = False
    """It starts with `%i =`, which is not a result."""
    names_op: bool = False
    """It holds `"name"(...)`, which is not the next op."""
    leading_braces: bool = False
    """Braces at its start hold neither a region nor attributes."""
    one_line: OneLine | None = None
    known: bool = True
    """The types in its text are all those of operands or results."""


class Dialect(NamedTuple):
    ops: Mapping[str, Syntax] = MappingProxyType({})
    """By name without the dialect. `a.b` also stands for `a.b.c`, and the empty name for all other ops."""
    control_types: Sequence[str] = ()
    """Its types whose values only order ops, such as tokens and chains."""
    any_word_is_op: bool = False
    """Its ops are written without the dialect and may have any name, even `module`."""


SYNTAX = Seam[Dialect]("SYNTAX")
"""By the dialect's name."""


def wrapper(keyword: str, terminator: str, token: str) -> Syntax:
    """An op whose results are what its region yields, then a token. It has a one-line form too."""

    def results(written: CustomForm) -> Types:
        inside = written.op.children()
        return [*(yielded(written) if inside and inside[-1].name == terminator else ()), token]

    return Syntax(results, has_regions=True, one_line=OneLine(keyword, terminator, token))


def each(names: str, syntax: Syntax) -> dict[str, Syntax]:
    return dict.fromkeys(names.split(), syntax)


UNKNOWN = Syntax(has_regions=None, known=False)
CALL = Syntax(outputs, [symbol("callee")])
TERMINATOR = Syntax(fixed())
FUNCTION = Syntax(has_regions=True, ends_with_region=True, known=False)
