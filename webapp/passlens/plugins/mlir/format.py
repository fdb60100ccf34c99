"""MLIR's text as a format."""

from __future__ import annotations

from collections.abc import Callable

from passlens.inputs import InputFile
from passlens.inputs.text import decode
from passlens.ir import Module, Operation
from passlens.pipeline.dump import Dump
from passlens.pipeline.formats import Format, Mention, Printed, Sample
from passlens.pipeline.indexing.diagnostics import without_echoes
from passlens.pipeline.units import Unit
from passlens.plugins.mlir.dumps import files, printed, text_comparison
from passlens.plugins.mlir.dumps.errors import NOTE
from passlens.plugins.mlir.dumps.outline import outline


class Mlir(Format):
    name = "mlir"
    title = "MLIR"
    certain = False
    prints_alike = True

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

    def is_complete(self, text: str) -> bool:
        return printed.is_complete(text)

    def normalized(self, text: str) -> str:
        return text_comparison.normalized(text)

    def comparable(self, text: str) -> str:
        return text_comparison.comparable(text)

    def split_printed(self, text: str, headed: bool) -> Printed:
        return printed.split_printed(text, headed)

    def without_result(self, text: str) -> str:
        is_quoted = NOTE in text or without_echoes(text) != text
        return text if is_quoted else super().without_result(text)

    def find_in_text(self, file: str, text: str) -> list[Dump]:
        return files.among_other_text(file, text)

    def mentioned(self, module: Module, text: str, located: list[Operation]) -> Mention:
        from passlens.plugins.mlir.dumps.mentions import mentioned

        return mentioned(module, text, located)

    def outline(self, text: str) -> Unit:
        return outline(text)

    def alias_expander(self, text: str) -> Callable[[str], str]:
        return text_comparison.alias_expander(text)

    def unrelated(self, first: str, second: str) -> bool:
        return text_comparison.unrelated(first, second)


FORMAT = Mlir()
