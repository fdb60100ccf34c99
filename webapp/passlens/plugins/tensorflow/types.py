"""TensorFlow's own element types, such as `!tf_type.string` and `!tf_type.resource<...>`."""

from __future__ import annotations

from dataclasses import replace

from passlens.ir.types import Type, parse_type


def read_type(text: str) -> Type:
    name = text.partition(".")[2].partition("<")[0]
    return replace(parse_type(name), handle=name == "resource")
