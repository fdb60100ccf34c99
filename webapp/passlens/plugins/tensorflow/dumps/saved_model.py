"""A SavedModel that was saved with `save_debug_info` keeps its Python stacks in a file of their own."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import partial

from passlens.inputs import InputFile
from passlens.ir import Module, Problem
from passlens.pipeline.conventions import Folder
from passlens.pipeline.dump import Dump


def arrange(folder: Folder) -> list[Dump]:
    claimed = []
    for dump in folder.dumps:
        name = posixpath.join(posixpath.dirname(dump.file), "debug/saved_model_debug_info.pb")
        if dump.stem == "saved_model" and (file := folder.files.get(name)):
            folder.use(file)
            claimed.append(replace(dump, content=replace(dump.content, parse=partial(_with_stacks, dump, file))))
    return claimed


def _with_stacks(dump: Dump, file: InputFile) -> Module:
    from google.protobuf.message import DecodeError

    from passlens.plugins.tensorflow.graphdef.debug_info import add_stacks
    from passlens.plugins.tensorflow.graphdef.schema import decode

    module = dump.read()
    try:
        add_stacks(module, decode("GraphDebugInfo", file.data[:]))
    except DecodeError:
        module.warnings.append(Problem("its debug info is damaged, so ops have no source lines"))
    return module
