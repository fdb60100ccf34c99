"""An instruction's fields as the attributes of HLO's text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from google.protobuf.unknown_fields import UnknownFieldSet

from passlens.inputs.schemas import Message
from passlens.plugins.xla.hlo.tokens import TextError, group_end
from passlens.plugins.xla.protos import spelling
from passlens.plugins.xla.protos.schema import enum_name
from passlens.plugins.xla.protos.spelling import braced, joined, quoted

UNKNOWN = "unknown_fields"

_NOT_PLAIN = frozenset(
    {"name", "opcode", "shape", "id", "operand_ids", "control_predecessor_ids", "called_computation_ids", "literal"}
    | {"parameter_number", "comparison_order", "backend_config", "backend_config_payload", "constrain_layout"}
)
_RENAMED = {
    "tuple_index": "index",
    "gather_slice_sizes": "slice_sizes",
    "custom_call_api_version": "api_version",
    "rng_algorithm": "algorithm",
    "replicated_at_leaf_buffers": "parameter_replication",
}
_STATED_EVEN_IF_EMPTY = {
    **{opcode: {"dimensions": "{}"} for opcode in ("broadcast", "reduce", "transpose")},
    "get-tuple-element": {"index": "0"},
    "dot": {"lhs_contracting_dims": "{}", "rhs_contracting_dims": "{}"},
    "gather": {"offset_dims": "{}", "collapsed_slice_dims": "{}", "start_index_map": "{}", "index_vector_dim": "0"},
    "scatter": dict.fromkeys(("update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims"), "{}")
    | {"index_vector_dim": "0"},
    "topk": {"largest": "false"},
    "fft": {"fft_type": "FFT"},
}
_DEFAULTS = {
    ("feature_group_count", "1"),
    ("batch_group_count", "1"),
    ("api_version", "API_VERSION_ORIGINAL"),
    ("async_execution_thread", '"main"'),
}


def attributes(instruction: Message, payloads: Sequence[bytes]) -> dict[str, str]:
    found = dict(_STATED_EVEN_IF_EMPTY.get(instruction.opcode, {}))
    found |= (pair for pair in _fields(instruction) if pair[1] and pair not in _DEFAULTS)
    if instruction.opcode == "iota":
        found["iota_dimension"] = found.pop("dimensions", "{0}")[1:-1]
    if instruction.opcode != "constant" and instruction.HasField("literal"):
        found["literal"] = f"{spelling.shape(instruction.literal.shape)} {spelling.literal(instruction.literal)}"
    if instruction.constrain_layout and not instruction.operand_shapes_with_layout:
        found["constrain_layout"] = "true"
    payload = instruction.backend_config_payload
    shared = payloads[payload.id] if payload.HasField("id") and 0 <= payload.id < len(payloads) else b""
    if config := instruction.backend_config or payload.value or shared:
        found["backend_config"] = _raw_or_quoted(config)
    fields: Message = UnknownFieldSet(instruction)
    unknown = [(field.field_number, field.data) for field in fields]
    if stated := [(number, data) for number, data in unknown if data and isinstance(data, bytes | int)]:
        found[UNKNOWN] = quoted(spelling.digest(repr(stated).encode()))
    return found


def _fields(message: Message) -> Iterator[tuple[str, str]]:
    for field, value in message.ListFields():
        name = field.name
        if name in _NOT_PLAIN:
            continue
        if name in _SPECIAL:
            key, spell = _SPECIAL[name]
            yield key, spell(value)
        elif name == "precision_config":
            precisions = [enum_name(value, "operand_precision", number).lower() for number in value.operand_precision]
            yield "operand_precision", braced(precisions) if any(value.operand_precision) else ""
            yield "algorithm", enum_name(value, "algorithm").lower().removeprefix("alg_") if value.algorithm else ""
        elif field.message_type:
            yield from _fields(value)
        else:
            key = _RENAMED.get(name, name.replace("_dimensions", "_dims"))
            yield key, _enumerator(enum_name(message, name)) if field.enum_type else _plain(value)


def _enumerator(name: str) -> str:
    return name.lower() if name.startswith("RNG_") else name


def _plain(value: Message) -> str:
    if isinstance(value, bytes | str):
        return quoted(value)
    if isinstance(value, float):
        return spelling.real(value)
    return joined([value]) if isinstance(value, int) else braced(value)


def _word(text: str) -> str:
    return text if text.isalnum() else quoted(text)


def _raw_or_quoted(data: bytes) -> str:
    """XLA leaves the quotes off a value in braces."""
    text = data.decode(errors="replace")
    try:
        is_raw = text.startswith("{") and text.isprintable() and group_end(text, 0) == len(text)
    except TextError:
        is_raw = False
    return text if is_raw else quoted(data)


def string_map(proto: Message) -> str:
    pairs = sorted(proto.map.items())
    return braced(f"{key}={_raw_or_quoted(value.encode())}" for key, value in pairs) if pairs else ""


def _metadata(proto: Message) -> str:
    fields = [f"{field.name}={_plain(value)}" for field, value in proto.ListFields()]
    return braced(fields, " ") if fields else ""


def _window(proto: Message) -> str:
    dimensions = proto.dimensions
    parts = {
        ("size", ""): [one.size for one in dimensions],
        ("stride", 1): [one.stride for one in dimensions],
        ("pad", "0_0"): [f"{one.padding_low}_{one.padding_high}" for one in dimensions],
        ("lhs_dilate", 1): [one.base_dilation for one in dimensions],
        ("rhs_dilate", 1): [one.window_dilation for one in dimensions],
        ("rhs_reversal", 0): [int(one.window_reversal) for one in dimensions],
    }
    stated = [f"{key}={joined(values, 'x')}" for (key, usual), values in parts.items() if set(values) - {usual}]
    return braced(stated, " ") if stated else ""


def _dimension_labels(proto: Message) -> str:
    def labels(named: dict[int, str], spatial: Sequence[int]) -> str:
        by_place = named | {place: str(number) for number, place in enumerate(spatial)}
        return "".join(by_place[place] for place in sorted(by_place))

    given = {proto.input_batch_dimension: "b", proto.input_feature_dimension: "f"}
    kernel = {proto.kernel_input_feature_dimension: "i", proto.kernel_output_feature_dimension: "o"}
    result = {proto.output_batch_dimension: "b", proto.output_feature_dimension: "f"}
    operands = f"{labels(given, proto.input_spatial_dimensions)}_{labels(kernel, proto.kernel_spatial_dimensions)}"
    return f"{operands}->{labels(result, proto.output_spatial_dimensions)}"


def _slices(slices: Sequence[Message]) -> str:
    strided = any(one.stride != 1 for one in slices)
    return braced((f"[{one.start}:{one.limit}{f':{one.stride}' * strided}]" for one in slices), ", ")


def _padding(proto: Message) -> str:
    interior = any(one.interior_padding for one in proto.dimensions)
    edges = ((one.edge_padding_low, one.edge_padding_high, one.interior_padding) for one in proto.dimensions)
    return joined((joined(edge[: 2 + interior], "_") for edge in edges), "x")


def _groups(groups: Sequence[Message]) -> str:
    return braced(braced(group.replica_ids) for group in groups)


def _iota_groups(proto: Message) -> str:
    order = spelling.iota(proto.iota_reshape_dims, proto.iota_transpose_perm)
    return f"[{proto.num_replica_groups},{proto.num_devices_per_group}]<={order}"


def _device_list(proto: Message) -> str:
    iota = proto.HasField("iota_replica_group_list")
    return _iota_groups(proto.iota_replica_group_list) if iota else _groups(proto.replica_groups)


def _aliases(aliases: Sequence[Message]) -> str:
    places = ((braced(one.output_shape_index), one.operand_index, braced(one.operand_shape_index)) for one in aliases)
    return braced(("{}: ({}, {})".format(*place) for place in places), ", ")


_SPECIAL: dict[str, tuple[str, Callable[[Message], str]]] = {
    "metadata": ("metadata", _metadata),
    "fusion_kind": ("kind", _word),
    "comparison_direction": ("direction", _word),
    "comparison_type": ("type", lambda kind: kind if kind == "TOTALORDER" else ""),  # XLA infers the others.
    "window": ("window", _window),
    "convolution_dimension_numbers": ("dim_labels", _dimension_labels),
    "slice_dimensions": ("slice", _slices),
    "padding_config": ("padding", _padding),
    "outfeed_shape": ("outfeed_shape", spelling.shape),
    "sharding": ("sharding", spelling.sharding),
    "frontend_attributes": ("frontend_attributes", string_map),
    "operand_shapes_with_layout": ("operand_layout_constraints", lambda all: braced(map(spelling.shape, all), ", ")),
    "output_operand_aliasing": ("output_to_operand_aliasing", _aliases),
    "source_target_pairs": ("source_target_pairs", lambda all: braced(braced([p.source, p.target]) for p in all)),
    "replica_groups": ("replica_groups", _groups),
    "collective_device_list": ("replica_groups", _device_list),
    "iota_collective_device_list": ("replica_groups", _iota_groups),
    "mesh_axes_replica_group_list": (
        "replica_groups",
        lambda proto: f"{spelling.mesh(proto.mesh)} {braced(spelling.axes(proto.mesh, proto.axes))}",
    ),
}
