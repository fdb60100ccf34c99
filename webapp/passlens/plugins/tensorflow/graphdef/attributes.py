"""A node's attributes, decoded once for all the nodes that share them and spelled only when asked for."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from passlens.inputs import wire
from passlens.inputs.schemas import Message
from passlens.ir.attributes import Deferred, bare_or_quoted, dictionary, quote, quote_bytes
from passlens.plugins.mlir.literals import ELIDED
from passlens.plugins.tensorflow.graphdef import tensors
from passlens.plugins.tensorflow.graphdef.schema import FIELDS, decode

UNKNOWN = "(unknown fields)"
_LONGEST_CACHED = 1 << 16
_DEFERRED_BYTES = 1 << 12
_CONTENT = [
    FIELDS[holder][name].number
    for holder, name in [("AttrEntry", "value"), ("AttrValue", "tensor"), ("TensorProto", "tensor_content")]
]
"""The way from an attribute to its tensor's bytes."""
Encoded = bytes | memoryview


def spell_entries(entries: Iterable[Message]) -> dict[str, str]:
    return {entry.key: spell(entry.value) for entry in entries}


def _function(func: Message) -> str:
    symbol = f"@{bare_or_quoted(func.name)}"
    return f"#tf_type.func<{symbol}, {dictionary(spell_entries(func.attr))}>" if func.attr else symbol


def _list(values: Message) -> str:
    return "[" + ", ".join(_SPELLERS[field.name](item) for field, items in values.ListFields() for item in items) + "]"


_SPELLERS: dict[str, Callable[[Any], str]] = {
    "list": _list,
    "s": quote_bytes,
    "i": str,
    "f": tensors.real,
    "b": lambda truth: "true" if truth else "false",
    "type": tensors.element_type,
    "shape": lambda shape: f"#tf_type.shape<{tensors.dimensions(shape)}>",
    "tensor": tensors.tensor,
    "placeholder": lambda name: f"#tf_type.placeholder<{quote(name)}>",
    "func": _function,
}


def spell(value: Message) -> str:
    kind = value.WhichOneof("kind")
    return _SPELLERS[kind](getattr(value, kind)) if kind else "unit"


def full_type(proto: Message) -> str:
    return f"#tf_type.full_type<{quote(tensors.one_line(proto))}>"


def functions_in(value: Message) -> list[str]:
    """The functions that a value names, those in their own attributes included."""
    kind = value.WhichOneof("kind")
    funcs = [value.func] if kind == "func" else value.list.func if kind == "list" else []
    return [
        name
        for func in funcs
        for name in (func.name, *(inner for entry in func.attr for inner in functions_in(entry.value)))
        if name
    ]


def digest(content: Encoded) -> str:
    """Stands for content that cannot be spelled, and differs when it does."""
    return f"#unknown<{hashlib.sha256(content).hexdigest()[:16]}>"


class Attribute:
    """One encoded entry of a node's `attr` map."""

    __slots__ = ("_text", "encoded", "functions", "key", "tensor_type")

    def __init__(self, encoded: Encoded) -> None:
        entry = decode("AttrEntry", encoded if isinstance(encoded, bytes) else wire.taken_out(encoded, _CONTENT)[0])
        value = entry.value
        self.encoded = encoded
        self.key: str = entry.key
        self.functions = functions_in(value)
        self.tensor_type: str | None = None
        if value.HasField("tensor"):
            sizes = tensors.dimensions(value.tensor.tensor_shape)
            self.tensor_type = tensors.tensor_type(sizes, tensors.element_type(value.tensor.dtype))
        self._text: str | None = None

    def value(self) -> Message:
        return decode("AttrEntry", bytes(self.encoded)).value

    def content(self) -> Encoded:
        """Its tensor's bytes; empty if the elements are stored in another way."""
        if isinstance(self.encoded, bytes):
            return bytes(self.value().tensor.tensor_content)
        return next(reversed(wire.taken_out(self.encoded, _CONTENT)[1]), b"")

    def text(self) -> str:
        if self._text is not None:
            return self._text
        value = self.value()
        text, size = spell(value), value.ByteSize()
        value.DiscardUnknownFields()
        if value.ByteSize() != size:
            text = f"{text} {digest(self.encoded)}"
        if len(text) < _LONGEST_CACHED:
            self._text = text
        return text


class Attributes(Mapping[str, str]):
    __slots__ = ("entries",)

    def __init__(self, entries: dict[str, Attribute | str]) -> None:
        self.entries = entries

    def __getitem__(self, key: str) -> str:
        entry = self.entries[key]
        return entry if isinstance(entry, str) else entry.text()

    def get(self, key: str, default: Any = None) -> Any:
        entry = self.entries.get(key)
        return default if entry is None else entry if isinstance(entry, str) else entry.text()

    def deferred(self, key: str) -> Deferred | None:
        entry = self.entries.get(key)
        if isinstance(entry, Attribute) and entry.tensor_type and len(entry.encoded) > _DEFERRED_BYTES:
            return Deferred(entry.text, f"{ELIDED} : {entry.tensor_type}", entry.content)
        return None

    def __contains__(self, key: object) -> bool:
        return key in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)
