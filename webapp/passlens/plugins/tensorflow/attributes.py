"""What TensorFlow's attributes say about devices, clusters and names."""

from __future__ import annotations

from passlens.ir.attributes import entries, items, string, strings, unquote
from passlens.ir.traits import AttributeTraits


def _path(value: str) -> str | None:
    """A name, or a path into a nested structure such as `["inputs", 0]`."""
    parts = items(value) if value.startswith("[") else [value]
    return ".".join(unquote(part) if part[0] == '"' else part.split(" ")[0] for part in parts if part) or None


def _entry_names(value: str) -> tuple[list[str], list[str]]:
    inputs, outputs = (string(entries(value).get(side, "")) for side in ("inputs", "outputs"))
    return inputs.split(",") if inputs else [], outputs.split(",") if outputs else []


def _colocated(value: str) -> list[str]:
    return [name.removeprefix("loc:@") for name in strings(value) if name.startswith("loc:@")]


def _exported_names(value: str) -> list[str]:
    return [name for name in strings(value) if not name.startswith("__tf_saved_model")]


DEVICE = AttributeTraits(device=string)
SIGNATURE_DEVICE = AttributeTraits(signature_device=string)
COMPILE_DEVICE_TYPE = AttributeTraits(pending_device=string)
COLOCATION = AttributeTraits(colocation=_colocated)
TPU_CLUSTER = AttributeTraits(cluster="TPU cluster")
REPLICATED_CLUSTER = AttributeTraits(cluster="replicated cluster")
XLA_CLUSTER = AttributeTraits(cluster="XLA cluster")
OUTSIDE_COMPILATION = AttributeTraits(cluster="outside compilation")
NAME = AttributeTraits(name=_path)
ENTRY_FUNCTION = AttributeTraits(signature=_entry_names)
EXPORTED_NAMES = AttributeTraits(exported_as=_exported_names)
INITIALIZER = AttributeTraits(initializer=True)
