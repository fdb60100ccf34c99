"""`JAX_DUMP_IR_TO=DIR` writes `jax_ir<counter>_<function>_compile.mlir`. They are programs, not passes."""

from __future__ import annotations

import re
from dataclasses import replace

from passlens.pipeline.capture import Plan, Recipe
from passlens.pipeline.conventions import Folder
from passlens.pipeline.dump import Dump

_NAME = re.compile(r"jax_ir\d+_(.+?)(?:_compile)?")


def arrange(folder: Folder) -> list[Dump]:
    named = ((dump, _NAME.fullmatch(dump.stem)) for dump in folder.dumps)
    return [replace(dump, origin="chunk", title=found[1]) for dump, found in named if found]


def _with_variable(plan: Plan) -> Plan:
    return replace(plan, environment={**plan.environment, "JAX_DUMP_IR_TO": str(plan.directory)})


RECIPE = Recipe(_with_variable, "JAX dumps when it compiles.")
