"""tensor, memref, bufferization, linalg, vector and shape: ops on shaped values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from passlens.ir.attributes import items
from passlens.plugins.mlir.reader.syntax import (
    TERMINATOR,
    Clause,
    CustomForm,
    Dialect,
    Syntax,
    Types,
    array,
    attribute,
    dense,
    each,
    element,
    fixed,
    integer,
    integers,
    outputs,
    string,
    symbol,
    trailing,
)

_DYNAMIC = str(-(2**63))


def _group(text: str, keyword: str) -> list[str]:
    """The parts of `keyword(...)`."""
    start = re.search(rf"\b{keyword}\(", text)
    return items(text[start.end() - 1 :]) if start else []


def _destinations(written: CustomForm) -> Types:
    """A structured op has a result for each tensor that it writes into."""
    if written.outputs is not None:
        return written.outputs
    types = [part.removeprefix("% : ") for part in _group(written.text, "outs")]
    return [type for type in types if type.startswith("tensor<")]


def _segments(written: CustomForm) -> dict[str, str]:
    sizes = (sum(part.startswith("%") for part in _group(written.text, keyword)) for keyword in ("ins", "outs"))
    return {"operandSegmentSizes": array(", ".join(map(str, sizes)), "i32")}


def _mixed(pattern: str, *names: str) -> Clause:
    """Lists of numbers and values. MLIR keeps the numbers as attributes, with a special one for each value."""

    def meaning(*lists: str) -> dict[str, str]:
        return {name: array(numbers.replace("%", _DYNAMIC)) for name, numbers in zip(names, lists, strict=True)}

    return Clause(pattern.replace("LIST", r"\[([-%\d, ]*)\]"), meaning)


def _destination_second(written: CustomForm) -> Sequence[int]:
    places = list(range(len(written.op.operands)))
    return places[:1] + places[1:][-1:] + places[1:-1]


def _constant_shape(extents: str) -> dict[str, str]:
    return {"shape": dense(extents, str(len(items(extents))), "index")}


_INDEX = Syntax(fixed("index"))
_TRAILING = Syntax(trailing, keywords="into")
_WINDOW = ("static_offsets", "static_sizes", "static_strides")
_SLICE = Syntax(outputs, [_mixed("LIST LIST LIST", *_WINDOW)], "into")
_RESHAPE = Syntax(
    outputs,
    [_mixed("output_shapeLIST", "static_output_shape"), attribute("reassociation", r"(\[[][\d, ]*\])")],
)
_NAMED_STRUCTURED = Syntax(
    _destinations,
    [integers("dimensions", "dimensions = "), integers("permutation", "permutation = ")],
    "ins outs",
    has_regions=None,
)
_WITNESS = fixed("!shape.witness")

TENSOR = Dialect(
    {
        **each("dim rank", _INDEX),
        "extract": Syntax(element),
        **each("empty from_elements splat insert cast bitcast reshape concat", _TRAILING),
        **each("extract_slice insert_slice", _SLICE),
        "parallel_insert_slice": _SLICE._replace(results=fixed()),
        **each("collapse_shape expand_shape", _RESHAPE),
        "generate": Syntax(trailing, has_regions=True),
        "pad": Syntax(outputs, [_mixed("lowLIST highLIST", "static_low", "static_high")], has_regions=True),
    }
)
MEMREF = Dialect(
    {
        **each("dim rank", _INDEX),
        "load": Syntax(element),
        "generic_atomic_rmw": Syntax(element, has_regions=True),
        **each("alloc alloca cast realloc reshape view memory_space_cast", _TRAILING),
        **each("store copy dealloc", Syntax(fixed())),
        "get_global": Syntax(trailing, [symbol("name")]),
        "assume_alignment": Syntax(trailing, [integer("alignment", ", ", "i32")]),
        "subview": _SLICE,
        "reinterpret_cast": Syntax(outputs, [_mixed("to offset : LIST, sizes : LIST, strides : LIST", *_WINDOW)]),
        **each("collapse_shape expand_shape", _RESHAPE),
    }
)
BUFFERIZATION = Dialect(each("alloc_tensor clone", _TRAILING))
LINALG = Dialect(
    {
        "": _NAMED_STRUCTURED._replace(implied=_segments),
        **each("broadcast transpose softmax", _NAMED_STRUCTURED),
        **each("map reduce", _NAMED_STRUCTURED._replace(leading_braces=True)),
        "index": Syntax(trailing, [attribute("dim", r"(\d+)", "{} : i64")]),
        **each("pack unpack", Syntax(outputs, keywords="into", operand_order=_destination_second)),
        "init_tensor": _TRAILING,
    }
)
VECTOR = Dialect(
    {
        "extract": Syntax(lambda written: written.listed if " from " in written.signature else ()),
        **each("fma from_elements splat step create_mask constant_mask load transfer_read", _TRAILING),
        "transfer_write": Syntax(lambda written: written.listed[1:] if written.count else ()),
        **each("reduction insert broadcast shape_cast", Syntax(outputs)),
        "mask": Syntax(outputs, has_regions=True),
    }
)
SHAPE = Dialect(
    {
        **each("cstr_broadcastable cstr_eq assuming_all const_witness", Syntax(_WITNESS)),
        "cstr_require": Syntax(_WITNESS, [string("msg")]),
        **each("shape_eq is_broadcastable", Syntax(fixed("i1"))),
        **each("const_size index_to_size", Syntax(fixed("!shape.size"))),
        **each("from_extents from_extent_tensor", Syntax(fixed("!shape.shape"))),
        "size_to_index": _INDEX,
        "with_shape": Syntax(fixed("!shape.value_shape")),
        "const_shape": Syntax(trailing, [Clause(r"(\[.*\])", _constant_shape)]),
        "value_of": _TRAILING,
        **each("assuming reduce", Syntax(outputs, has_regions=True)),
        "function_library": Syntax(has_regions=True, dialect="shape", known=False),
        "assuming_yield": TERMINATOR,
    }
)
