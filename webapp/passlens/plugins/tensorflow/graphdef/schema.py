"""The messages of `graph.proto`, and its fields as plain data for the reader of the text format."""

from __future__ import annotations

from typing import Any, NamedTuple

from google.protobuf.descriptor import FieldDescriptor

from passlens.inputs.schemas import Schema

_SCHEMA = Schema(__file__, "graph")
message_class, decode = _SCHEMA.message_class, _SCHEMA.decode

REFERENCE = 100
"""Added to a data type's number, it gives the type of a reference to such a tensor."""
_SCALARS = {number: name[5:].lower() for name, number in vars(FieldDescriptor).items() if name.startswith("TYPE_")}


class Field(NamedTuple):
    number: int
    type: str
    repeated: bool


def _field(field: Any) -> Field:
    named = field.message_type or field.enum_type
    # No other way to ask whether a field repeats is in every version of protobuf.
    return Field(field.number, named.name if named else _SCALARS[field.type], field.default_value == [])


FIELDS: dict[str, dict[str, Field]] = {
    name: {field.name: _field(field) for field in message.fields}
    for name, message in _SCHEMA.file.message_types_by_name.items()
}
ENUMS: dict[str, dict[str, int]] = {
    name: {value.name: value.number for value in enum.values} for name, enum in _SCHEMA.file.enum_types_by_name.items()
}
