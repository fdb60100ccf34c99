"""The signatures and attributes of functions and MetaGraphs: all but their nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from passlens.inputs.schemas import Message
from passlens.ir import Signature
from passlens.ir.attributes import dictionary, quote
from passlens.plugins.tensorflow.graphdef import tensors
from passlens.plugins.tensorflow.graphdef.attributes import UNKNOWN, digest, full_type, spell_entries
from passlens.plugins.tensorflow.graphdef.outline import unknown_fields
from passlens.plugins.tensorflow.graphdef.result_types import shapes_in

_ANY_TENSOR = "!tf_type.tensor"


def _declared_type(argument: Message, sizes: str = "*") -> str | None:
    return tensors.tensor_type(sizes, tensors.element_type(argument.type)) if argument.type else None


def _declared_attributes(argument: Message) -> dict[str, str]:
    attributes = {}
    for field, value in argument.ListFields():
        if field.name == "handle_data":
            types = (tensors.tensor_type(tensors.dimensions(h.shape), tensors.element_type(h.dtype)) for h in value)
            attributes["tfg.handle_data"] = f"[{', '.join(types)}]"
        elif field.name == "experimental_full_type":
            attributes["tfg.experimental_full_type"] = full_type(value)
        elif field.name not in ("name", "type"):
            attributes[f"tfg.{field.name}"] = "unit" if value is True else quote(value)
    return attributes


def arguments(function: Message) -> Iterator[tuple[str, str | None, dict[str, str]]]:
    """The name, type and attributes of each argument."""
    given = {entry.key: spell_entries(entry.value.attr) for entry in function.arg_attr}
    resources = {entry.key: entry.value for entry in function.resource_arg_unique_id}
    for index, argument in enumerate(function.signature.input_arg):
        attributes = dict(sorted(given.get(index, {}).items())) | _declared_attributes(argument)
        if index in resources:
            attributes["_resource_arg_unique_id"] = str(resources[index])
        shapes = shapes_in(attributes.get("_output_shapes", ""))
        yield argument.name, _declared_type(argument, shapes[0] if len(shapes) == 1 else "*"), attributes


def function_attributes(function: Message, argument_types: Sequence[str | None]) -> dict[str, str]:
    signature = function.signature
    attributes = dict(sorted(spell_entries(function.attr).items()))
    inputs = ", ".join(known or _ANY_TENSOR for known in argument_types)
    outputs = ", ".join(_declared_type(output) or _ANY_TENSOR for output in signature.output_arg)
    attributes["function_type"] = f"({inputs}) -> {outputs if len(signature.output_arg) == 1 else f'({outputs})'}"
    if signature.output_arg:
        results = ({"tfg.name": quote(output.name)} | _declared_attributes(output) for output in signature.output_arg)
        attributes["res_attrs"] = f"[{', '.join(map(dictionary, results))}]"
    for field, value in signature.ListFields():
        if value is True:
            attributes[field.name] = "unit"
        elif field.name in ("summary", "description"):
            attributes[field.name] = quote(value)
    if signature.control_output:
        attributes["control_output"] = f"[{', '.join(map(quote, sorted(signature.control_output)))}]"
    if signature.attr:
        attributes["generic"] = dictionary({given.name: quote(tensors.one_line(given)) for given in signature.attr})
    if unknown := unknown_fields(function):
        attributes[UNKNOWN] = digest(unknown)
    return attributes


def returned(function: Message) -> tuple[list[str], list[str]]:
    """The inputs of the implied `return`, and the outputs that have no value."""
    values = {entry.key: entry.value for entry in function.ret}
    outputs = [output.name for output in function.signature.output_arg]
    undeclared = sorted(values.keys() - set(outputs))
    inputs = [values[name] for name in outputs + undeclared if name in values]
    controls = {entry.key: f"^{entry.value}" for entry in function.control_ret}
    return inputs + sorted(controls.values()), [name for name in outputs if name not in values]


def _tensor_names(name: str, info: Message) -> Iterator[tuple[str, str]]:
    """A sparse or composite tensor is listed as its parts."""
    if info.name:
        yield name, info.name
    for field, tensor in info.coo_sparse.ListFields():
        yield f"{name}.{field.name.removesuffix('_tensor_name')}", tensor
    for index, component in enumerate(info.composite_tensor.components):
        yield from _tensor_names(f"{name}.{index}", component)


def signatures(graph: Message) -> list[Signature]:
    def named(entries: Sequence[Message]) -> dict[str, str]:
        return dict(sorted(pair for entry in entries for pair in _tensor_names(entry.key, entry.value)))

    ordered = sorted(graph.signature_def, key=lambda entry: entry.key)
    return [Signature(entry.key, named(entry.value.inputs), named(entry.value.outputs)) for entry in ordered]


def metadata(graph: Message) -> dict[str, str]:
    """Maps are sorted, as their order in a file is arbitrary."""
    graph_def, info = graph.graph_def, graph.meta_info_def
    found = {
        "versions": tensors.one_line(graph_def.versions),
        "version": str(graph_def.version or ""),
        "gradients": _sorted_lines([*graph_def.library.gradient, *graph_def.library.registered_gradients]),
        "tags": ", ".join(sorted(info.tags)),
        "tensorflow_version": info.tensorflow_version,
        "function_aliases": _sorted_lines(info.function_aliases),
        "saver": tensors.one_line(graph.saver_def),
        "assets": _sorted_lines(graph.asset_file_def),
    }
    found |= {f"collection {entry.key}": tensors.one_line(entry.value) for entry in graph.collection_def}
    for entry in graph.signature_def:
        signature = entry.value
        parts = (_sorted_lines(tensors_) for tensors_ in (signature.inputs, signature.outputs, signature.defaults))
        found[f"signature {entry.key}"] = "{} ({}) -> ({}) {}".format(signature.method_name, *parts).strip()
    if unknown := unknown_fields(graph):
        found[UNKNOWN] = digest(unknown)
    return {key: text for key, text in sorted(found.items()) if text}


def _sorted_lines(messages: Sequence[Message]) -> str:
    return "; ".join(sorted(map(tensors.one_line, messages)))
