"""Takes the weights out of an encoded model, so that they are neither parsed nor copied until someone looks."""

from __future__ import annotations

import onnx
from passlens.inputs import Buffer, wire

IN_THIS_FILE = "(offsets)"
"""The key, among a tensor's `external_data`, of where its whole encoding starts and ends in the model's file."""
MOST_KEPT_BYTES = 1024
_MAX_DEPTH = 90
# The fields that lead towards tensors, and what they hold.
_FIELDS_TO_TENSORS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node"},
    "graph": {1: "node", 5: "tensor"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph"},
}
_ELEMENTS = {field.number for field in onnx.TensorProto.DESCRIPTOR.fields if field.name.endswith("_data")} - {13}
"""The fields of a tensor that hold its elements, which `external_data` does not."""


class StrippedModel:
    """An encoded ONNX model without the elements of its large tensors."""

    def __init__(self, data: Buffer) -> None:
        self._data = data
        self.damage: str | None = None
        self.encoded = self._message("model", 0, len(data), 0)
        """The model, as far as it precedes any damage."""

    def _message(self, kind: str, first: int, end: int, depth: int) -> bytes:
        data, pieces = self._data, []
        try:
            for number, wire_type, at, start, stop in wire.fields(data, first, end):
                inner = _FIELDS_TO_TENSORS.get(kind, {}).get(number) if wire_type == wire.SIZED else None
                is_whole = stop <= len(data)
                if inner and (stop - start > MOST_KEPT_BYTES if is_whole else inner == "graph") and depth < _MAX_DEPTH:
                    content = self._message(inner, start, stop, depth + 1)
                    pieces += [wire.tag(number, wire_type), wire.varint(len(content)), content]
                elif is_whole and not (kind == "tensor" and number in _ELEMENTS):
                    pieces.append(data[at:stop])
        except wire.DamageError as error:
            self.damage = self.damage or str(error)
        if kind == "tensor":
            where = onnx.StringStringEntryProto(key=IN_THIS_FILE, value=f"{first} {end}")
            pieces.append(
                onnx.TensorProto(external_data=[where], data_location=onnx.TensorProto.EXTERNAL).SerializeToString()
            )
        return b"".join(pieces)
