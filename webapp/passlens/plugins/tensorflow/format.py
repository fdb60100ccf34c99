"""GraphDef, MetaGraphDef and SavedModel as a format."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from passlens.errors import InputError, LimitError
from passlens.inputs import Buffer, InputFile
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import Format, Mention, Printed, Sample, leaves_braces_open
from passlens.pipeline.indexing.embedded import embedded_dumps
from passlens.plugins.tensorflow import graphdef

_FIRST_NODE = lazy_pattern(rb"\n[\x80-\xff]{0,4}[^\x80-\xff]\n[\x01-\x7f][ -~]+\x12[\x01-\x7f]\w")
_NODE_START = lazy_pattern(r"node \{$", re.MULTILINE)
_PRINTED_START = lazy_pattern(r"^(?:node|library|versions|signature) \{", re.MULTILINE)
_PRINTED_END = lazy_pattern(
    r"\n(?![ \n]|\w+ \{$|\}$)"  # A foreign line,
    r"|\n(?<!\n\}\n)(?<!\n\n)(?=node \{)"  # or the next graph, after one that was cut short
    r"|\nversions \{\n(?: .*\n)*+\}(?=\n+node \{)",  # or after a whole one.
    re.MULTILINE,
)
_NODE_IN_ERROR = lazy_pattern(r"\{\{node ([^\s}]+)\}\}|\b[Nn]ode '([^'\s]+)'")
_TOP_LEVEL = lazy_pattern(r"\n(?=\w)")
_FUNCTION = "\n  function {"
_FUNCTION_FIELD = lazy_pattern(r"\n    (?=\w)")


class GraphDef(Format):
    name = "graphdef"
    title = "GraphDef"
    extension = "pbtxt"
    certain = False

    def detect(self, sample: Sample) -> bool:
        """The binary protos have no magic number, so only reading tells."""
        return sample.binary or bool(_PRINTED_START.match(sample.text)) or graphdef.looks_like_text_proto(sample.text)

    def read(self, text: str, file: str, first_line: int) -> Module:
        return graphdef.read_text(text, file, first_line)[0]

    def read_binary(self, data: Buffer, file: str) -> Module:
        return graphdef.read_binary(data, file)[0]

    def split(self, file: InputFile, sample: Sample) -> list[Dump] | None:
        if _FIRST_NODE.match(sample.data[:256]) if sample.binary else _PRINTED_START.match(sample.text):
            return None  # One graph for certain, so a directory of them need not be read to open.
        try:
            return _MetaGraphs(Content.of_file(self.name, file, sample.binary), file.name).dumps()
        except LimitError:
            raise
        except InputError:  # Some other binary file.
            return []

    def is_complete(self, text: str) -> bool:
        return not leaves_braces_open(text, "#")

    def normalized(self, text: str) -> str:
        """TensorFlow prints nodes and functions in no fixed order, and stamps some dumps with another version."""
        fields = []
        for field in _TOP_LEVEL.split(text.strip()):
            if field.startswith("library {"):
                functions = field.removesuffix("\n}").split(_FUNCTION)[1:]
                fields += ["".join(sorted(_FUNCTION_FIELD.split(one.removesuffix("\n  }")))) for one in functions]
            elif not field.startswith(("versions {", "debug_info {")):
                fields.append(field)
        return "".join(sorted(fields))

    def split_printed(self, text: str, headed: bool) -> Printed:
        """A graph is written at once, so nothing cuts into it."""
        first = _PRINTED_START.search(text)
        if first is None:
            return Printed("", "", text, complete=False)
        start, found = first.start(), _PRINTED_END.search(text, first.start())
        end = start + len(text[start : found.end() if found else len(text)].rstrip())
        return Printed(text[:start], text[start:end], text[end:], text.endswith("\n}", start, end))

    def find_in_text(self, file: str, text: str) -> list[Dump]:
        return embedded_dumps(file, text, self.name, _NODE_START, partial(self.split_printed, headed=False))

    def mentioned(self, module: Module, text: str, located: list[Operation]) -> Mention:
        names = {name or quoted for name, quoted in _NODE_IN_ERROR.findall(text)}
        return Mention([op for op in module.operations if op.label in names], exact=True)


FORMAT = GraphDef()


class _MetaGraphs:
    """Only reading a file tells how many graphs it holds, so that first reading is handed on."""

    def __init__(self, whole: Content, file: str) -> None:
        self._whole, self._file = whole, file
        self._unclaimed = dict(enumerate(self._read()))

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_unclaimed": {}}

    def dumps(self) -> list[Dump]:
        whole = self._whole
        if len(self._unclaimed) == 1:
            return [Dump(self._file, replace(whole, parse=partial(self.parse, 0)))]
        contents = (
            replace(whole, parse=partial(self.parse, number), known={"digest": whole.digest + b"%d" % number})
            for number in self._unclaimed
        )
        return [
            Dump(self._file, one, part=number, title=f"MetaGraph {number}", origin="chunk")
            for number, one in enumerate(contents)
        ]

    def parse(self, number: int) -> Module:
        return self._unclaimed.pop(number, None) or self._read()[number]

    def _read(self) -> list[Module]:
        if binary := self._whole.binary:
            return graphdef.read_binary(binary.data, self._file)
        return graphdef.read_text(self._whole.text(), self._file)
