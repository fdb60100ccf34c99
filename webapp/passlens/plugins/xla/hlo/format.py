"""HLO as a format. Every input is offered to it, so the readers are imported only when one is HLO."""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise

from passlens.inputs import Buffer, InputFile
from passlens.inputs.text import decode
from passlens.ir import Module
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import Format, Printed, Sample
from passlens.pipeline.indexing.embedded import embedded_dumps
from passlens.plugins.xla.hlo.tokens import ELEMENT_TYPE, GAP, NAME, STRING
from passlens.plugins.xla.protos.detection import is_text_proto, module_extent

_INSTRUCTION = rf"(?:ROOT\s++)?%?{NAME}\s*+=\s*+[(\s]*+{ELEMENT_TYPE}\[[^\n]*?[])}}]\s++[a-z][\w-]*+\("
_COMPUTATION = rf"(?:ENTRY\s++)?%?{NAME}\s*+(?:\([^\n]*\)\s*+->[^\n]*)?\{{"
_HEADER = r"HloModule[ \t]++%?[\w.-]++[ \t]*+(?:[,\r\n]|$|ENTRY|//)"
_START = rf"{GAP}(?:{_HEADER}|FileNames\s++1 \"|(?:{_COMPUTATION}{GAP})?{_INSTRUCTION})"
_MODULE = r"(?m)^[ \t]*+HloModule[ \t]++%?([^\s,]*+)"
_METADATA = rf",? metadata=\{{(?:{STRING}|[^{{}}\"]++|\{{[^{{}}]*+\}})*+\}}"
_FRAME_TABLES = r"(?m)^(?:FileNames|FunctionNames|FileLocations|StackFrames)\n(?:\d++ .*+\n)*+\n*+"
_PRINTED_MODULE = r"(?m)\bHloModule %?[\w.-]++(?:, \w++=.*+)?$"
_FOREIGN_LINE = (
    rf"(?m)\n(?![ \t\n}}]|//|ROOT |ENTRY |%|{NAME}(?: = | *+\{{| \(.*\{{$)|\d++ [\"{{]"
    r"|(?:FileNames|FunctionNames|FileLocations|StackFrames)$)"
)


class Hlo(Format):
    name = "hlo"
    title = "XLA HLO"

    def detect(self, sample: Sample) -> bool:
        if sample.binary:
            return module_extent(sample.data) is not None
        if is_text_proto(sample.text):
            return True
        gap = re.match(GAP, sample.text)
        # A test may open with more comments than the sample holds.
        text = decode(sample.data) if gap and gap.end() > 60_000 else sample.text
        may_be_hlo = "HloModule" in text or "FileNames" in text or re.search(r"=[(\s]*+\w++\[", text) is not None
        return may_be_hlo and re.match(_START, text.replace("\xa0", " ")) is not None

    def read(self, text: str, file: str, first_line: int) -> Module:
        if is_text_proto(text):
            from passlens.plugins.xla.protos.reading import read_text

            return read_text(text, file)
        from passlens.plugins.xla.hlo.parser import read_hlo

        return read_hlo(text.replace("\xa0", " "), file, first_line)

    def read_binary(self, data: Buffer, file: str) -> Module:
        from passlens.plugins.xla.protos.reading import read_binary

        return read_binary(data[:], *(module_extent(data) or (0, len(data))), file)

    def split(self, file: InputFile, sample: Sample) -> list[Dump] | None:
        """A file may hold several modules, with or without `// -----` between them."""
        if sample.binary:
            return None
        first = sample.data.find(b"HloModule")
        if first >= 0 and sample.data.find(b"HloModule", first + 1) < 0 and sample.data.find(b"// -----") < 0:
            return None
        text, dumps, line = decode(sample.data), [], 1
        cuts = [0, *(cut.end() for cut in re.finditer(r"(?m)^[ \t]*+// -----[ \t]*+$\n?", text)), len(text)]
        for chunk in (text[start:end] for start, end in pairwise(cuts)):
            starts = [header.start() for header in re.finditer(_MODULE, chunk)][1:]
            for piece in (chunk[start:end] for start, end in pairwise([0, *starts, len(chunk)])):
                header = re.search(_MODULE, piece)
                content = Content.of_text(self.name, piece)
                dumps.append(Dump(file.name, content, line, line, title=header[1] if header else "", origin="chunk"))
                line += piece.count("\n")
        return dumps if len(dumps) > 1 else None

    def split_printed(self, text: str, headed: bool) -> Printed:
        """A module is written at once, so nothing cuts into it."""
        header = re.search(_PRINTED_MODULE, text)
        if header is None:
            return Printed("", "", text, complete=False)
        start = header.start()
        foreign = re.compile(_FOREIGN_LINE).search(text, header.end())
        stop = start + len(text[start : foreign.start() if foreign else len(text)].rstrip())
        ir = text[start:stop]
        return Printed(text[:start], ir, text[stop:], ir.count("{") == ir.count("}") and self.is_complete(ir))

    def find_in_text(self, file: str, text: str) -> list[Dump]:
        start = re.compile(_PRINTED_MODULE)
        return embedded_dumps(file, text, self.name, start, partial(self.split_printed, headed=False))

    def is_complete(self, text: str) -> bool:
        """XLA prints the entry last, and ends it with a brace on a line of its own."""
        if not text.startswith("HloModule") or "entry_computation_layout=" not in text[:4096]:
            return True
        entry = text.rfind("ENTRY ")
        return entry >= 0 and (text.find("\n}", entry) >= 0 or text.count("{", entry) == text.count("}", entry) > 0)

    def comparable(self, text: str) -> str:
        """The text without what only says where the program came from, and with its names numbered as they appear."""
        text = re.sub(_METADATA, "", re.sub(_FRAME_TABLES, "", re.sub(_MODULE, "HloModule", text)))
        text = re.sub(rf"(?m)^((?:ENTRY )?%{NAME}) \(.*\{{$", r"\1 {", text)
        numbers: dict[str, str] = {}
        return re.sub(rf"%{NAME}", lambda name: numbers.setdefault(name[0], f"%{len(numbers)}"), text).strip()


FORMAT = Hlo()
