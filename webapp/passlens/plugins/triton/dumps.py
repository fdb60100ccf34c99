"""Triton's cache and its dump directory hold a folder for each compiled kernel, with a file for each stage."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from passlens.patterns import lazy_pattern
from passlens.pipeline.capture import Invocation, Recipe
from passlens.pipeline.conventions import Folder, natural_key
from passlens.pipeline.dump import Dump

_STAGES = ["source", "ttir", "glir", "ttgir", "ttsharedir", "ttadapter"]
_NAME = lazy_pattern(rf"(.+)\.({'|'.join(_STAGES)})(?:\.mlir|\.gz)?")


def arrange(folder: Folder) -> list[Dump]:
    named = [(dump, found) for dump in folder.dumps if (found := _NAME.fullmatch(posixpath.basename(dump.file)))]
    if all(found[2] == "source" for _, found in named):
        return []
    kernels = {dump.file.rpartition(".")[0] for dump, _ in named}
    for file in folder.others:
        if file.name.rpartition(".")[0] in kernels:
            folder.ignore(file, "is what Triton made of the kernel after its last stage in MLIR")
    named.sort(key=lambda one: (natural_key(one[1][1]), posixpath.dirname(one[0].file), _STAGES.index(one[1][2])))
    stages = [replace(dump, origin="stage", title=found[2], stream=found[1]) for dump, found in named]
    return folder.tell_apart(stages)


def _with_variables(plan: Invocation) -> Invocation:
    """A kernel that is found in the cache is not compiled, and so not dumped."""
    switches = dict.fromkeys(("TRITON_ALWAYS_COMPILE", "TRITON_KERNEL_DUMP", "MLIR_ENABLE_DUMP"), "1")
    places = {"TRITON_DUMP_DIR": str(plan.directory / "triton"), "MLIR_DUMP_PATH": str(plan.directory / "triton.log")}
    return replace(plan, environment={**switches, **plan.environment, **places})


RECIPE = Recipe(_with_variables, "Triton dumps when a kernel is first launched.")
