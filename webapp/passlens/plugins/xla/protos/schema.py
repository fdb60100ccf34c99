"""The messages of `hlo.proto`."""

from passlens.inputs.schemas import Message, Schema

SCHEMA = Schema(__file__, "hlo")


def enum_name(message: Message, field: str, number: int | None = None) -> str:
    """The name of the field's value, or of one of its values. One that a later XLA added goes by its number."""
    number = getattr(message, field) if number is None else number
    known = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number.get(number)
    return str(known.name) if known else f"U{number}_UNKNOWN"
