"""What an op in custom syntax defines ahead of a region: a symbol, a function's signature, a region's arguments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from passlens.ir import Operation, attributes
from passlens.ir.attributes import dictionary, quote
from passlens.ir.module import is_function
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.builder import MlirBuilder
from passlens.plugins.mlir.reader.statement import Item, Reference, Statement
from passlens.plugins.mlir.reader.syntax import Syntax
from passlens.plugins.mlir.reader.terms import Argument, Terms, symbol_name
from passlens.plugins.mlir.reader.tokens import LABEL, SPACE, ParseError

_VISIBILITIES = ("public", "private", "nested")
_ASSIGNED = lazy_pattern(rf"{SPACE}=(?![=>])")
_ASSIGNED_VALUE = lazy_pattern(rf"{SPACE}={SPACE}%")
_COLON = lazy_pattern(rf"({SPACE}):(?!:)")
_ARGUMENT_ATTRIBUTES = lazy_pattern(r" *+\{[\w.]++(?: =|,|\})")
_AFTER_AS = lazy_pattern(rf"\bas{SPACE}\Z")
_LABELLED = lazy_pattern(rf"{SPACE}\^")
_LABELLED_WITH_ARGUMENTS = lazy_pattern(rf"{SPACE}{LABEL}{SPACE}\({SPACE}%")
_TYPED_USES = ("ins", "outs")
_TYPED_ARGUMENTS = ("workgroup", "private")


def declare_symbol(
    terms: Terms, statement: Statement, op: Operation, syntax: Syntax, has_region: bool
) -> list[Argument]:
    """Moves the name and signature of a symbol that the op defines to its attributes. Gives a function's arguments."""
    items = statement.items
    at = next((index for index, item in enumerate(items) if item.kind not in ("word", "string")), None)
    if at is None or items[at].kind != "symbol" or "::@" in items[at].text:
        return []
    visibility = next((index for index in range(at) if items[index].text.strip('"') in _VISIBILITIES), None)
    following = items[at + 1].text if at + 1 < len(items) else ""
    is_global = following == "=" or op.name.endswith(".global")
    if visibility is None and not (has_region or is_global or syntax.ends_with_region):
        return []
    taken = {at}
    op.label = symbol_name(terms.text[items[at].start : items[at].end])
    statement.attributes["sym_name"] = quote(op.label)
    if visibility is not None:
        statement.attributes["sym_visibility"] = quote(items[visibility].text.strip('"'))
        taken.add(visibility)
    arguments: list[Argument] = []
    if following.startswith("(% :") or (following.startswith("(") and (syntax.ends_with_region or is_function(op))):
        arguments = _read_signature(terms, statement, syntax, at + 1, taken)
        if not (has_region and all(argument.name for argument in arguments)):
            _set_dictionaries(statement, "arg_attrs", arguments)
            arguments = []
    _remove(statement, taken)
    return arguments


def _read_signature(terms: Terms, statement: Statement, syntax: Syntax, at: int, taken: set[int]) -> list[Argument]:
    """signature ::= arguments (`->` (type | arguments))?"""
    items = statement.items
    arguments, _ = terms.read_arguments(items[at].start)
    taken.add(at)
    if token := syntax.argument_token:
        arguments = [one for data in arguments for one in (data, Argument(f"{data.name}.ctl", token))]
    results: list[Argument] = []
    if at + 2 < len(items) and items[at + 1].text == "->":
        written = items[at + 2]
        if any(reference.item > at for reference in statement.references[-1:]) and "%" in written.text:
            statement.references = []  # results that are tied to arguments, which stay as they are written
            return arguments
        is_list = written.text.startswith("(") and written.kind == "group"
        results = (
            terms.read_arguments(written.start)[0] if is_list else [Argument("", terms.read_type(written.start)[0])]
        )
        taken |= {at + 1, at + 2}
    inputs, outputs = (", ".join(str(part.type) for part in parts) for parts in (arguments, results))
    if items[at].text.endswith("...)"):
        inputs = f"{inputs}, ..." if inputs else "..."
    bare = len(results) == 1 and not outputs.startswith("(")
    statement.attributes["function_type"] = f"({inputs}) -> {outputs if bare else f'({outputs})'}"
    _set_dictionaries(statement, "res_attrs", results)
    return arguments


def _set_dictionaries(statement: Statement, name: str, parts: Sequence[Argument]) -> None:
    if any(part.attributes for part in parts):
        statement.attributes[name] = f"[{', '.join(dictionary(part.attributes) for part in parts)}]"


def _remove(statement: Statement, taken: set[int]) -> None:
    places = {old: new for new, old in enumerate(index for index in range(len(statement.items)) if index not in taken)}
    statement.items = [statement.items[index] for index in places]
    statement.references = [
        each._replace(item=places[each.item]) for each in statement.references if each.item in places
    ]


def normalize_function(op: Operation) -> None:
    """Makes functions look alike in either syntax: a declaration has no region, and arguments hold their attributes."""
    if not (op.regions and is_function(op)):
        return
    blocks = op.regions[0].blocks
    if not blocks and len(op.regions) == 1:
        op.regions = ()
    elif blocks and op.attributes.get("arg_attrs", "").startswith("["):
        rest = dict(op.attributes)
        for argument, written in zip(blocks[0].arguments, attributes.items(rest.pop("arg_attrs")), strict=False):
            argument.attributes = attributes.entries(written)
        op.attributes = rest


def split_bindings(builder: MlirBuilder, statement: Statement, syntax: Syntax, region: int) -> list[Argument]:
    """Takes the names that are bound for the region at offset `region` out of the statement's references.

    binding ::= `%a` (`:` type)? `=` | `(%a, %b)` (`:` type)? `=` | `(%a, %b) in` | `as %a` (`:` type)?
              | `(%a:` type, if `%a` is new
    """
    text, items = builder.terms.text, statement.items
    has_own_arguments = bool(_LABELLED.match(text, region))
    arguments: list[Argument] = []
    uses: list[Reference] = []
    previous: Reference | None = None
    for reference in statement.references:
        first_in_item = previous is None or previous.item != reference.item
        follows_binding = not first_in_item and not (uses and uses[-1] is previous)
        argument, end = _as_argument(builder.terms, reference)
        is_result = reference.item and items[reference.item - 1].text == "->"  # one that is tied to an operand
        is_bound = (
            reference.name[0] == "%"
            and not is_result
            and (
                syntax.ends_with_region  # what is like a function has no operands
                or _ASSIGNED.match(text, reference.end)
                or _ASSIGNED_VALUE.match(text, end)
                or (_ASSIGNED.match(text, end) and builder.find(reference.name) is None)
                or _AFTER_AS.search(text, max(reference.start - 200, 0), reference.start)
                or (
                    (first_in_item or follows_binding)
                    and _is_in_bound_group(builder, items, reference, has_own_arguments)
                )
            )
        )
        if is_bound:
            arguments.append(argument)
        else:
            uses.append(reference)
        previous = reference
    statement.references = uses
    return [] if _LABELLED_WITH_ARGUMENTS.match(text, region) else arguments


def _is_in_bound_group(
    builder: MlirBuilder, items: Sequence[Item], reference: Reference, has_own_arguments: bool
) -> bool:
    group = items[reference.item].text
    before = items[reference.item - 1].text if reference.item else ""
    after = items[reference.item + 1].text if reference.item + 1 < len(items) else ""
    if after == ":" and [item.text for item in items[reference.item + 3 : reference.item + 4]] == ["="]:
        after = "="
    if after in ("=", "in") and group.startswith("(%") and ":" not in group[:4]:
        return "=" not in group and (after == "=" or builder.find(reference.name) is None)
    colon = _COLON.match(builder.terms.text, reference.end)
    if colon is None or has_own_arguments or not group.startswith("(") or before in _TYPED_USES:
        return False
    # MLIR prints `%a: type` for an argument and `%a : type` for a use, but people write either.
    looks_bound = not colon[1] or after in ("", "->") or after.startswith("(") or before in _TYPED_ARGUMENTS
    return looks_bound and builder.find(reference.name) is None


def _as_argument(terms: Terms, reference: Reference) -> tuple[Argument, int]:
    """What the name declares if it is a region's argument, and the offset after that."""
    argument, end = Argument(reference.name, location=reference.location, start=reference.start), reference.end
    if colon := _COLON.match(terms.text, end):
        with suppress(ParseError):
            argument.type, end = terms.read_type(colon.end())
            end = terms.read_argument_rest(argument, end) if _ARGUMENT_ATTRIBUTES.match(terms.text, end) else end
    if argument.location is None:
        argument.location, end = terms.read_location(end)
    return argument, end
