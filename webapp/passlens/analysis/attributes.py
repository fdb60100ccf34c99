"""Finds the attributes of a module that plugins give traits to, and reads them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from passlens.ir import Module, Operation
from passlens.ir.attributes import entries, items
from passlens.ir.traits import ATTRIBUTES, AttributeTraits

T = TypeVar("T")
Readers = Mapping[str, Callable[[str], T]]
"""By the attribute's name."""


def attribute_names(module: Module) -> set[str]:
    """The names of all the module's attributes. Get them with `module.derived`."""
    # Ops that are written alike share their attributes.
    distinct = {id(op.attributes): op.attributes for op in module.operations}
    names = set[str]().union(*distinct.values())
    for function in module.functions.values():
        names.update(*(argument.attributes for argument in function.arguments))
        names.update(*result_attributes(function.op.attributes if function.op else {}))
    return names


def known_attributes(module: Module) -> dict[str, AttributeTraits]:
    """The traits of those that occur, so that no other plugin is loaded. Get it with `module.derived`."""
    return {name: ATTRIBUTES[name] for name in ATTRIBUTES if name in module.derived(attribute_names)}


def readers(module: Module, choose: Callable[[AttributeTraits], Callable[[str], T] | None]) -> Readers[T]:
    """The attributes that have one trait, as in `readers(module, lambda traits: traits.device)`."""
    return {name: read for name, traits in module.derived(known_attributes).items() if (read := choose(traits))}


def read_first(readers: Readers[T], attributes: Mapping[str, str]) -> T | None:
    for name, read in readers.items():
        if (value := attributes.get(name)) and (said := read(value)):
            return said
    return None


def read_trait(op: Operation, choose: Callable[[AttributeTraits], Callable[[str], T] | None]) -> T | None:
    """What an op's attributes give for one trait. Over a whole module, `readers` is faster."""
    found = {name: read for name in ATTRIBUTES if name in op.attributes and (read := choose(ATTRIBUTES[name]))}
    return read_first(found, op.attributes)


def result_attributes(function_attributes: Mapping[str, str]) -> Iterator[dict[str, str]]:
    return map(entries, items(function_attributes.get("res_attrs", "[]")))
