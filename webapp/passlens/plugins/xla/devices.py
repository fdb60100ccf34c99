"""How XLA and Shardy spell lists of devices, meshes and their axes."""

from __future__ import annotations

import math
from itertools import product

from passlens.analysis.meshes import MOST_DEVICES, Axis, Mesh, Partitioning
from passlens.ir import Module
from passlens.patterns import lazy_pattern
from passlens.plugins.xla.dumps.directory import INHERITED_MESHES
from passlens.plugins.xla.hlo.tokens import numbers

_QUOTED = r"""(?:\\22|\\?["'])([^"'\\]*+)(?:\\22|\\?["'])"""
"""A name in either kind of quotes, which are escaped if the whole stands in a string."""
_SIZED_AXIS = lazy_pattern(rf"{_QUOTED}\s*=\s*(\d{{1,18}})")
_AXIS = lazy_pattern(rf"{_QUOTED}(?:\s*:\s*\((\d{{1,18}})\)\s*(\d{{1,18}}))?")
_IOTA = lazy_pattern(r"\[([\d, ]*)\]\s*(?:T\(([\d, ]*)\))?")
_DEVICE_IDS = lazy_pattern(r"device_ids\s*=\s*(?:\[([\d, ]*)\]|\((\[[^]]*\](?:T\([^)]*\))?|[\d, ]*)\))")
_NAMED_MESH = lazy_pattern(r"([\w$.-]+)\s*=\s*#sdy\.mesh(<[^>]*>)")


def device_list(text: str) -> tuple[int, ...] | None:
    """`0,2,1,3`, or `[2,2]T(1,0)`: the numbers from 0 in an array of that shape, transposed and read out in order."""
    iota = _IOTA.match(text)
    if iota is None:
        return tuple(numbers(text))
    sizes = numbers(iota[1])
    order = numbers(iota[2] or "") or list(range(len(sizes)))
    if not 0 < math.prod(sizes) <= MOST_DEVICES or sorted(order) != list(range(len(sizes))):
        return None
    strides = [math.prod(sizes[at + 1 :]) for at in range(len(sizes))]
    return tuple(map(sum, product(*(range(0, sizes[at] * strides[at], strides[at]) for at in order))))


def read_mesh(text: str) -> Mesh:
    """`["data"=2, "model"=4], device_ids=...`, with anything around it."""
    axes = tuple((name, int(size)) for name, size in _SIZED_AXIS.findall(text))
    stated = _DEVICE_IDS.search(text)
    return Mesh(axes, (device_list(stated[1] or stated[2] or "") or ()) if stated else ())


def read_axes(text: str) -> list[Axis]:
    """`"data", "model":(1)2`."""
    return [Axis(name, int(size) if size else None, int(outer or 1)) for name, outer, size in _AXIS.findall(text)]


def read_partitioning(module: Module) -> Partitioning:
    stated = [module.context.get(INHERITED_MESHES, ""), module.metadata.get("frontend_attributes", "")]
    stated += (op.attributes.get("mhlo.frontend_attributes", "") for op in module.body.operations if op.traits.module)
    meshes = {name: read_mesh(mesh) for text in stated for name, mesh in _NAMED_MESH.findall(text)}
    for op in module.operations:
        if op.name == "sdy.mesh" and op.label is not None:
            meshes[op.label] = read_mesh(op.attributes.get("mesh", ""))
    # The partitioner keeps the shardings of the entry's parameters, though it gives them the shapes of one piece.
    entries = (op.label or "" for op in module.body.operations if op.traits.entry)
    return Partitioning(meshes, done=module.format == "hlo" and any("_spmd" in name for name in entries))
