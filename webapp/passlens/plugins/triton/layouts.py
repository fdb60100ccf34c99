"""Layouts: how the elements of a tensor are spread over threads, or arranged in shared memory."""

from __future__ import annotations

import re
from functools import partial

from passlens.ir import Module, Operation, Value
from passlens.ir.attributes import entries
from passlens.ir.types import parse_type
from passlens.patterns import lazy_pattern
from passlens.scene.colouring import Colouring
from passlens.search.fields import SearchField

_LAYOUT = lazy_pattern(r"#(?:ttg|ttng|triton_gpu|triton_nvidia_gpu|amdg|amdgpu)\.(\w+)<(\{.*\})?")
_CONVERSIONS = ("ttg.convert_layout", "triton_gpu.convert_layout")
_OPS_SAMPLED = 200


def _aliases(module: Module) -> dict[str, str]:
    """The names by which the text calls its layouts, such as `#blocked1`."""
    return {
        layout: name for name in module.aliases if name[:4] != "#loc" and _LAYOUT.match(layout := module.aliases[name])
    }


def _name(module: Module, layout: str, depth: int = 0) -> str | None:
    found = _LAYOUT.match(layout)
    if found is None:
        return None
    if alias := module.derived(_aliases).get(layout):
        return alias
    kind, fields = found[1], entries(found[2] or "{}")
    if depth < 8 and (parent := _name(module, fields.get("parent", ""), depth + 1)):
        return f"{'operand' if kind == 'dot_op' else kind} {fields.get('opIdx') or fields.get('dim', '')} of {parent}"
    sizes = ("×".join(re.findall(r"\d+", fields[key])) for key in ("sizePerThread", "warpsPerCTA") if key in fields)
    return " ".join([kind, *sizes])


def layout_of(module: Module, item: Operation | Value) -> str | None:
    """The layout of an argument, or of an op's first result."""
    value = item if isinstance(item, Value) else next(iter(item.results), None)
    return _name(module, parse_type(value.type).layout) if value and "#" in (value.type or "") else None


def node_line(module: Module, item: Operation | Value) -> str | None:
    layout = layout_of(module, item)
    if isinstance(item, Operation) and item.name in _CONVERSIONS and item.operands:
        return f"{layout_of(module, item.operands[0]) or '?'} → {layout or '?'}"
    return layout


def edge_mark(module: Module, value: Value, user: Operation) -> str | None:
    return "converted" if user.name in _CONVERSIONS else None


def _has_layouts(module: Module) -> bool:
    return any(layout_of(module, op) for op in module.operations[:_OPS_SAMPLED])


COLOURING = Colouring("layout", lambda module: partial(layout_of, module), applies=_has_layouts)
SEARCH = SearchField(lambda module, item: [node_line(module, item)], "layout:mma", "in Triton: a tensor's layout")
