"""The switches that make MLIR's tools print their IR at every pass."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from passlens.patterns import lazy_pattern
from passlens.pipeline.capture import Invocation, Recipe

_ONLY_CHANGES = "mlir-print-ir-after-change"
"""It only filters what another switch prints."""
_CHOSEN = lazy_pattern(r"(?<!\S)--?mlir-print-ir-(before|after)[= ](\S+)")


def with_switches(plan: Invocation, module_scope: bool) -> Invocation:
    given = {word.lstrip("-").partition("=")[0] for word in plan.command if word.startswith("-")}
    wanted = ["mlir-disable-threading", *["mlir-print-ir-module-scope"] * module_scope, "mlir-print-debuginfo"]
    printers = {name for name in given if name.startswith(("mlir-print-ir-before", "mlir-print-ir-after"))}
    if not printers:
        wanted += ["mlir-print-ir-before-all", "mlir-print-ir-after-all"]
    elif _ONLY_CHANGES in printers and not any("after" in name for name in printers - {_ONLY_CHANGES}):
        wanted.append("mlir-print-ir-after-all")
    elif len(printers) == 1:
        # With one side of chosen passes, the work of those in between could not be told from theirs.
        for match in _CHOSEN.finditer(" ".join(plan.command)):
            wanted.append(f"mlir-print-ir-{'before' if match[1] == 'after' else 'after'}={match[2]}")
    switches = [f"--{name}" for name in wanted if name not in given]
    return replace(plan, command=[*plan.command, *switches], dumps_on_stderr=True)


ADVICE = "Does the command run any pass?"
OPT = Recipe(partial(with_switches, module_scope=True), ADVICE, r"[\w.-]+[-_]opt(?:-\d+)?")
