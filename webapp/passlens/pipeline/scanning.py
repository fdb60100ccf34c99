"""From one file to its dumps. Content decides what a file is, never its name."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from copy import copy
from functools import partial

from passlens.errors import InputError
from passlens.inputs import Buffer, InputFile
from passlens.inputs.files import CUT_OFF
from passlens.inputs.kinds import unread_format
from passlens.inputs.marks import NEEDLES, find_marks
from passlens.inputs.text import decode, margin_like, without_margin
from passlens.ir import Module, Problem
from passlens.pipeline.dump import Content, Dump, Format, check_size
from passlens.pipeline.printed import PRINTED_START, Printed, past_comments, split_printed, starts_as_mlir

_HEAD_BYTES = 1 << 16
_BINARY = re.compile(r"[\x00-\x06\x0e-\x1a]")
_NO_BREAK_SPACE = "\xa0"
_FUNCTION = re.compile(r'^[ \t]*+"?(?:\w+\.)?func\b(?:[a-z ]*+@"?|.*?sym_name = ")([\w$.-]+)', re.MULTILINE)
_FIRST_NODE = re.compile(rb"\n[\x80-\xff]{0,4}[^\x80-\xff]\n[\x01-\x7f][ -~]+\x12[\x01-\x7f]\w")
_BARE_FUNCTION = re.compile(r"(?:[#!].*\n+)*+func\.func ")
_FIRST_OP = re.compile(r"module (?:@|\{|attributes)|func\.func |node \{$", re.MULTILINE)


def scan(file: InputFile) -> list[Dump]:
    """Raises InputError, with the reason, if the file holds no IR."""
    dumps = _scan(file)
    if file.name.endswith(CUT_OFF):  # The cut may fall where what is left looks whole.
        content = dumps[-1].content = copy(dumps[-1].content)
        content.complete = False
    return dumps


def _scan(file: InputFile) -> list[Dump]:
    data = file.data
    head = decode(data[:_HEAD_BYTES])
    if what := unread_format(data, head[past_comments(head) :]):
        raise InputError(f"{file.name}: is {what}")
    # Searching for one byte is so fast that only a file with a no-break space's first byte is searched for both.
    pasted = data.find(b"\xc2") >= 0 and data.find(_NO_BREAK_SPACE.encode()) >= 0
    if not pasted and (dumps := _scan_log(file, data)):
        return dumps
    check_size(file.name, len(data))
    dumps = _scan_binary(file, data) if _BINARY.search(head, 0, 1024) else _scan_text(file, decode(data))
    for dump in dumps:
        dump.mtime = file.mtime
    return dumps


def _scan_text(file: InputFile, text: str) -> list[Dump]:
    if not text or text.isspace():
        raise InputError(f"{file.name}: is empty")
    plain = text.replace(_NO_BREAK_SPACE, " ")
    if any(needle in plain for needle in NEEDLES):  # A log in UTF-16, or one copied from a web page.
        log = InputFile(file.name, plain.encode(), file.mtime)
        if dumps := _scan_log(log, log.data):
            return dumps
    whole = Content(lambda: decode(file.data), len(text))
    if starts_as_mlir(plain):
        return _chunks(file.name, text) if "// -----" in text else [Dump(file.name, "mlir", whole)]
    if PRINTED_START["graphdef"].match(text):
        return [Dump(file.name, "graphdef", whole)]
    from passlens.plugins.tensorflow import graphdef

    if graphdef.looks_like_text_proto(text[:_HEAD_BYTES]):
        return _meta_graphs(file.name, whole, lambda: graphdef.read_text(whole.text(), file.name))
    if dumps := _among_other_text(file.name, text):
        return dumps
    if (start := past_comments(text)) == len(text):
        raise InputError(f"{file.name}: holds only comments")
    opening = text[start : start + 200].partition("\n")[0]
    raise InputError(f"{file.name}: holds no MLIR, TensorFlow graph or pass dump\nIt starts: {opening}")


def _scan_log(file: InputFile, data: Buffer) -> list[Dump]:
    marks = find_marks(data)
    if not marks:
        return []
    from passlens.pipeline.logs import index_log

    return index_log(file, data, marks)


def _scan_binary(file: InputFile, data: Buffer) -> list[Dump]:
    from passlens.plugins.tensorflow import graphdef

    content = Content(str, len(data))
    content.digest = hashlib.sha256(data).digest()

    def read() -> list[Module]:
        return graphdef.read_binary(file.data[:], file.name)

    if _FIRST_NODE.match(data[:256]):  # One graph for certain, so a directory of them need not be read to open.
        return [Dump(file.name, "graphdef", content, parse=lambda: read()[0])]
    return _meta_graphs(file.name, content, read)


def _meta_graphs(name: str, content: Content, read: Callable[[], list[Module]]) -> list[Dump]:
    unclaimed = dict(enumerate(read()))

    def parse(number: int) -> Module:
        # Only reading the file tells how many graphs it holds, so that first reading is handed on.
        return unclaimed.pop(number, None) or read()[number]

    dumps = [Dump(name, "graphdef", content, parse=partial(parse, number)) for number in unclaimed]
    for number, dump in enumerate(dumps if len(dumps) > 1 else ()):
        dump.origin, dump.title = "chunk", f"MetaGraph {number}"
        dump.content = Content(partial(str, (content.digest, number)), content.size)
    return dumps


def _chunks(name: str, text: str) -> list[Dump]:
    from passlens.plugins.mlir.reader import split_chunks

    dumps = []
    chunks = split_chunks(text)
    for chunk, line in chunks:
        empty = past_comments(chunk) == len(chunk)
        dump = Dump(name, "mlir", Content(partial(str, chunk), 0 if empty else len(chunk)), line, line)
        if len(chunks) > 1:
            functions = [f"@{function}" for function in _FUNCTION.findall(chunk)]
            more = f" and {len(functions) - 3} more" if len(functions) > 3 else ""
            dump.origin = "chunk"
            dump.title = ", ".join(functions[:3]) + more or f"line {line}" + (" (empty)" if empty else "")
        dumps.append(dump)
    return dumps


def _with_neighbours(printed: Printed) -> Printed:
    """Functions that stand together outside any module are one module, as they are in a file of their own."""
    parts, last = [printed.ir], printed
    while last.complete and _BARE_FUNCTION.match(last.ir):
        following = split_printed(last.tail, "mlir", headed=False)
        between = following.lead
        if not _BARE_FUNCTION.match(following.ir) or past_comments(between) < len(between) or "// -----" in between:
            break
        parts += between, following.ir
        last = following
    return last._replace(lead=printed.lead, ir="".join(parts))


def _among_other_text(name: str, text: str) -> list[Dump]:
    """Graphs with no header, in a tool's output, a CI log or a bug report."""
    first = _FIRST_OP.search(text)
    if first is None:
        return []
    margin = text[text.rfind("\n", 0, first.start()) + 1 : first.start()]
    rest = text if margin.isspace() else without_margin(text, margin_like(margin))
    format: Format = "graphdef" if first[0].startswith("node") else "mlir"
    dumps, line = [], 1
    while (printed := _with_neighbours(split_printed(rest, format, headed=False))).ir:
        line += printed.lead.count("\n")
        # A diagnostic quotes a line or two of its input, which are no graph.
        if printed.complete or printed.ir.count("\n") > 2:
            dump = Dump(name, format, Content(partial(str, printed.ir), len(printed.ir), printed.complete), line, line)
            dump.origin, dump.title = "chunk", f"line {line}"
            end = line + printed.ir.count("\n")
            if (printed.lead + printed.tail).strip():
                dump.warnings.append(Problem(f"read from lines {line} to {end}; the text around is not IR", line, 1))
            dumps.append(dump)
        line += printed.ir.count("\n")
        rest = printed.tail
    return dumps
