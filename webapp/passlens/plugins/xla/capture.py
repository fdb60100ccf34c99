"""The variables that make JAX and TensorFlow's `jit_compile` dump what XLA does at every pass."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from passlens.pipeline.capture import Invocation, Recipe
from passlens.plugins.xla.startup.sitecustomize import DIRECTORY, with_dump_flags


def _with_variables(plan: Invocation) -> Invocation:
    given = plan.environment
    hook = str(Path(__file__).with_name("startup"))
    environment = {
        "JAX_ENABLE_COMPILATION_CACHE": "false",  # A program from the cache is not compiled, and so not dumped.
        **given,
        "JAX_DUMP_IR_TO": str(plan.directory),
        "XLA_FLAGS": with_dump_flags(given.get("XLA_FLAGS", ""), str(plan.directory)),
        DIRECTORY: str(plan.directory),
        "PYTHONPATH": os.pathsep.join(filter(None, [hook, given.get("PYTHONPATH")])),
    }
    return replace(plan, environment=environment)


RECIPE = Recipe(_with_variables, "JAX and XLA dump when they compile.")
