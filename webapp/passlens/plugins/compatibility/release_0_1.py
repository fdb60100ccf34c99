"""The numbers that release 0.1 gave to dumps. It read only MLIR and GraphDef, and knew fewer conventions.

What has not changed since is shared with today's code. The tests hold the numbers that 0.1 really gave.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from passlens.errors import InputError
from passlens.inputs import InputFile
from passlens.inputs.signatures import not_input_beside
from passlens.inputs.text import decode
from passlens.patterns import lazy_pattern
from passlens.pipeline.conventions import Folder, natural_key
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.indexing.directory import common_root
from passlens.pipeline.indexing.embedded import embedded_dumps
from passlens.pipeline.indexing.scanning import NoIRError, sample_of, scan
from passlens.pipeline.opening import as_sides
from passlens.plugins.mlir.dumps.files import functions_together
from passlens.plugins.mlir.dumps.headers import arrange_tree
from passlens.plugins.mlir.dumps.printed import starts_as_mlir
from passlens.plugins.mlir.reader import split_chunks
from passlens.plugins.tensorflow.dumps import directory as tensorflow
from passlens.plugins.tensorflow.format import FORMAT as GRAPHDEF
from passlens.plugins.tflite import dumps as converter

_FIRST_OP = lazy_pattern(r"module (?:@|\{|attributes)|func\.func ")
_REFUSED = lazy_pattern(rb"....TFL3|\x08[\x03-\x10][\x12\x1a\x22\x28\x32\x3a\x42]", re.DOTALL)


def numbering(sides: Sequence[Sequence[InputFile]]) -> list[Dump]:
    found = (_in_file(files[0]) if len(files) == 1 else _in_folder(files) for files in as_sides(sides))
    return [replace(dump, side=side) for side, dumps in enumerate(found) for dump in dumps]


def _in_file(file: InputFile) -> list[Dump]:
    try:
        dumps = scan(file)
    except NoIRError:
        dumps = []
    except InputError:
        return []
    if any(dump.format not in ("mlir", "graphdef") for dump in dumps):
        return _taken_for_graphdef(file)
    if logged := [dump for dump in dumps if dump.origin == "pass" and dump.role != "inner" and not dump.part]:
        return logged
    if dumps and dumps[0].format == "graphdef":
        return dumps
    # It took all that follows a module for IR, and a line that an error echoes for the start of a module.
    text = decode(file.data)
    if starts_as_mlir(text.replace("\xa0", " ")):
        return dumps if len(split_chunks(text)) > 1 else [replace(dump, line=1, origin="file") for dump in dumps[:1]]
    return embedded_dumps(file.name, text, "mlir", _FIRST_OP, functions_together)


def _taken_for_graphdef(file: InputFile) -> list[Dump]:
    """Some protos of other formats, such as HLO's, are also valid as a GraphDef."""
    sample = sample_of(file)
    if not sample.binary or _REFUSED.match(sample.data[:32]):
        return []
    dumps = GRAPHDEF.split(file, sample)
    return [Dump(file.name, Content.of_file("graphdef", file, binary=True))] if dumps is None else dumps


def _in_folder(files: Sequence[InputFile]) -> list[Dump]:
    unwanted = not_input_beside(file.name.rpartition("/")[2] for file in files)
    found = {file: dumps for file in files if unwanted.isdisjoint(file.name.split("/")) and (dumps := _in_file(file))}
    others = [file for file in files if file not in found or found[file][0].origin == "chunk"]
    in_order = sorted(found.values(), key=lambda dumps: natural_key(dumps[0].file))
    singles = [dumps[0] for dumps in in_order if len(dumps) == 1]
    folder = Folder(singles, others, {file.name: file for file in files}, common_root(list(found)))
    named = []
    for arrange in (tensorflow.separate_streams, arrange_tree, converter.arrange):
        named += arrange(folder)
        taken = {dump.file for dump in named} | {file.name for file in folder.used}
        folder.dumps = [dump for dump in folder.dumps if dump.file not in taken]
    logs = [dump for dumps in in_order if len(dumps) > 1 and dumps[0].file not in taken for dump in dumps]
    # The streams of all three conventions were sorted as TensorFlow's are.
    logged = tensorflow.logged_places(tensorflow.read_logs(folder.used, named))
    return [*tensorflow.by_stream(named, logged), *logs, *folder.dumps]
