"""MLIR's text as a format."""

from __future__ import annotations

import re

from passlens.inputs import InputFile
from passlens.inputs.text import decode
from passlens.ir import Module, Operation
from passlens.pipeline.dump import Dump
from passlens.pipeline.formats import Format, Mention, Sample
from passlens.pipeline.indexing.diagnostics import without_echoes
from passlens.plugins.mlir.dumps import files, printed, text_comparison
from passlens.plugins.mlir.dumps.errors import NOTE
from passlens.plugins.mlir.dumps.outline import outline


class Mlir(Format):
    name = "mlir"
    title = "MLIR"
    certain = False
    prints_alike = True

    is_complete = staticmethod(printed.is_complete)
    split_printed = staticmethod(printed.split_printed)
    find_in_text = staticmethod(files.among_other_text)
    outline = staticmethod(outline)
    normalized = staticmethod(text_comparison.normalized)
    comparable = staticmethod(text_comparison.comparable)
    alias_expander = staticmethod(text_comparison.alias_expander)
    unrelated = staticmethod(text_comparison.unrelated)

    def detect(self, sample: Sample) -> bool:
        if sample.binary:
            return False
        # A test may open with more comments than the sample holds.
        text = sample.text if printed.past_comments(sample.text) < len(sample.text) - 100 else decode(sample.data)
        return printed.starts_as_mlir(text.replace("\xa0", " "))

    def read(self, text: str, file: str, first_line: int) -> Module:
        from passlens.plugins.mlir.reader import read_mlir

        return read_mlir(text, file, first_line)

    def split(self, file: InputFile, sample: Sample) -> list[Dump] | None:
        return files.split_file(file.name, decode(sample.data))

    def without_result(self, text: str) -> str:
        is_quoted = NOTE in text or without_echoes(text) != text
        return text if is_quoted else super().without_result(text)

    def pieced_together(self, text: str) -> str:
        """Within another dialect's op, a module needs its full name."""
        return re.sub(r"(?m)^( +)module ", r"\1builtin.module ", text)

    def mentioned(self, module: Module, text: str, located: list[Operation]) -> Mention:
        from passlens.plugins.mlir.dumps.mentions import mentioned

        return mentioned(module, text, located)


FORMAT = Mlir()
