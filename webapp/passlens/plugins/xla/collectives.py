"""How HLO, StableHLO, Shardy and TensorFlow spell collectives."""

from __future__ import annotations

import re

from passlens.analysis.collectives import Exchange
from passlens.analysis.meshes import partitioning
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern
from passlens.plugins.xla.devices import device_list, read_axes, read_mesh
from passlens.plugins.xla.hlo.tokens import numbers

Groups = tuple[tuple[int, ...], ...]
_INNERMOST = lazy_pattern(r"[{\[]([-\d,\s]+)[}\]]")
_DENSE = lazy_pattern(r'dense<(?:"0x([0-9A-Fa-f]*)"|(-?\d+))>\s*:\s*tensor<\d{1,6}x(\d{1,6})xi64>')
_SEND_PAIRS = lazy_pattern(r'source_target_pairs\s*=\s*"?(\{[-\d,\s{}]*\})')
_TENSORFLOW_KINDS = {
    "Scatter": "reduce-scatter",
    "Gather": "all-gather",
    "AllToAll": "all-to-all",
    "Permute": "collective-permute",
    "Bcast": "collective-broadcast",
    "": "all-reduce",
}
_MESH_NAME = lazy_pattern(r"@([\w$.-]+)")


def read_collective(module: Module, op: Operation) -> Exchange | None:
    kind = op.name.rpartition(".")[2].replace("_", "-").removesuffix("-start")
    attributes = op.attributes
    if kind == "send":  # One to the host is no exchange between devices.
        pairs = _SEND_PAIRS.search(attributes.get("frontend_attributes", ""))
        return (
            None
            if attributes.get("is_host_transfer") == "true"
            else Exchange(kind, pairs=_listed(pairs[1] if pairs else ""))
        )
    if kind == "collective-permute":
        return Exchange(kind, pairs=_listed(attributes.get("source_target_pairs", "")))
    groups = attributes.get("replica_groups", "{}")
    if "mesh" in groups:
        return _along_mesh(module, kind, groups)
    if "<=" in groups:
        shape, _, iota = groups.partition("<=")
        return Exchange(kind, _rows(device_list(iota.strip()), numbers(shape)[-1:]))
    return Exchange(kind, _listed(groups))


def read_shardy_collective(module: Module, op: Operation) -> Exchange:
    """These name their axes in their own clause, and the mesh in the sharding of their result."""
    own = " ".join(text for key, text in op.attributes.items() if "sharding" not in key)
    mesh = next((module.derived(partitioning).meshes.get(name) for _, name in op.symbols), None)
    axes = tuple(dict.fromkeys(read_axes(own)))
    kind = op.name.partition(".")[2].replace("_", "-")
    return Exchange(kind, mesh.groups(axes) if mesh and axes else None, axes=axes, global_shapes=True)


def _along_mesh(module: Module, kind: str, text: str) -> Exchange:
    """`mesh['x'=2,'y'=4] {'y'}`. The partitioner makes up names such as `axis_2`, which mean nothing to a user."""
    mesh_text, _, axes_text = text.rpartition("axes =" if "axes =" in text else "{")
    symbol = _MESH_NAME.search(mesh_text)
    mesh = module.derived(partitioning).meshes.get(symbol[1]) if symbol else read_mesh(mesh_text)
    axes = tuple(read_axes(axes_text))
    made_up = any(re.fullmatch(r"axis_\d+", axis.name) for axis in axes)
    return Exchange(kind, mesh.groups(axes) if mesh and axes else None, axes=() if made_up else axes)


def _listed(text: str) -> Groups:
    """`{{0,1},{2,3}}`, or a dense tensor of MLIR's, which pads short rows with -1 and prints long ones in hex."""
    if dense := _DENSE.match(text):
        data = bytes.fromhex(dense[1]) if dense[1] and len(dense[1]) % 16 == 0 else b""
        devices = [int.from_bytes(data[at : at + 8], "little", signed=True) for at in range(0, len(data), 8)]
        rows = _rows(tuple(devices or numbers(dense[2] or "")), [int(dense[3])]) or ()
    else:
        rows = tuple(tuple(numbers(row)) for row in _INNERMOST.findall(text))
    return tuple(tuple(device for device in row if device >= 0) for row in rows if row)


def _rows(devices: tuple[int, ...] | None, width: list[int]) -> Groups | None:
    if devices is None or not width or width[0] < 1:
        return None
    return tuple(devices[at : at + width[0]] for at in range(0, len(devices), width[0]))


def read_tensorflow_collective(module: Module, op: Operation) -> Exchange:
    """Their groups are operands or keys, known only when the program runs."""
    name = op.traits.canonical.rpartition(".")[2]
    return Exchange(next(kind for word, kind in _TENSORFLOW_KINDS.items() if word in name))
