"""From one file to its dumps. Content decides what a file is."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from passlens.errors import WHAT_TO_GIVE, InputError
from passlens.inputs import Buffer, InputFile
from passlens.inputs.files import CUT_OFF
from passlens.inputs.log_marks import LOG_MARKERS, find_marks
from passlens.inputs.signatures import MOST_QUOTED_DUMPS, NAMED_AS_OUTPUT, SIGNATURES, packing
from passlens.inputs.text import decode
from passlens.patterns import lazy_pattern
from passlens.pipeline.dump import Content, Dump, check_size
from passlens.pipeline.formats import FORMATS, UNREAD_FORMATS, Sample
from passlens.pipeline.indexing.diagnostics import MESSAGE

_HEAD_BYTES = 1 << 16
_BINARY = lazy_pattern(r"[\x00-\x06\x0e-\x1a]")
_FOR_A_MESSAGE = (
    "This error prints no op. Open the file that it is about, or record the passes: passlens capture -- COMMAND"
)
_ONLY_QUOTES = "only quotes IR among other text. To see that, open the file by itself"
_NO_BREAK_SPACE = "\xa0"
_COMMENTS = lazy_pattern(r"(?:\s++|//.*+)*+")


class NoIRError(InputError):
    """A text with no sign of IR, as opposed to a file that may hold IR which passlens cannot read."""


def scan(file: InputFile, in_folder: bool = False) -> list[Dump]:
    """Raises InputError, with the reason, if the file holds no IR.

    A file in a folder must plainly be IR or a log, as the user did not pick it, and all that is taken may be shared.
    """
    found = _scan(file, in_folder)
    *dumps, last = (dump if dump.mtime == file.mtime else replace(dump, mtime=file.mtime) for dump in found)
    # The cut may fall where what is left looks whole.
    return [*dumps, last.cut_off() if file.name.endswith(CUT_OFF) else last]


def _scan(file: InputFile, in_folder: bool) -> list[Dump]:
    if file.problem:
        raise InputError(f"{file.name}: {file.problem}")
    sample = sample_of(file)
    data, head = sample.data, sample.text
    if kind := packing(data):
        raise InputError(f"{file.name}: is a {kind} file that is damaged, empty or packed too many times over")
    if dumps := _by_format(file, sample, certain=True):
        return dumps
    for start, what in UNREAD_FORMATS.values():
        if re.match(start, data[:32], re.DOTALL) if isinstance(start, bytes) else re.match(start, head.lstrip()):
            raise InputError(f"{file.name}: is {what}")
    may_be_notes = in_folder and not re.search(NAMED_AS_OUTPUT, file.name.removesuffix(CUT_OFF), re.IGNORECASE)
    if dumps := _as_log(file, sample):
        lead = head.split("\n", dumps[0].line)[: dumps[0].line - 1]
        starts_as_log = not "".join(lead).strip() and (dumps[0].content.size or head.lstrip().startswith("//"))
        if may_be_notes and not starts_as_log and len(dumps) <= MOST_QUOTED_DUMPS:
            raise InputError(f"{file.name}: {_ONLY_QUOTES}")
        return dumps
    if dumps := _by_format(file, sample, certain=False):
        if in_folder and not _has_signature(file, sample, dumps[0].format):
            raise NoIRError(f"{file.name}: holds no IR or pass dump that passlens reads")
        return dumps
    check_size(file.name, len(data))
    if sample.binary:
        raise InputError(f"{file.name}: is a binary file in no format that passlens reads\n{WHAT_TO_GIVE}")
    dumps = _among_other_text(file.name, decode(data))
    if may_be_notes:
        raise InputError(f"{file.name}: {_ONLY_QUOTES}")
    return dumps


def _has_signature(file: InputFile, sample: Sample, format: str) -> bool:
    """A lenient reader takes much for IR: `os.environ.update(x)` would be an op."""
    patterns = [pattern for pattern in SIGNATURES[format] if isinstance(pattern, str)] if format in SIGNATURES else []
    if sample.binary or not patterns or file.name.endswith(f".{format}"):
        return True
    signature = re.compile("|".join(patterns), re.MULTILINE)
    return bool(signature.search(sample.text) or signature.search(decode(sample.data).replace(_NO_BREAK_SPACE, " ")))


def sample_of(file: InputFile) -> Sample:
    head = decode(file.read(0, _HEAD_BYTES))
    if is_binary := bool(_BINARY.search(head, 0, 1024)):
        check_size(file.name, file.size)  # Before a checkpoint of many gigabytes is copied to be read.
    return Sample(file.data, head, is_binary)


def _by_format(file: InputFile, sample: Sample, certain: bool) -> list[Dump]:
    format = next((one for one in FORMATS.values() if one.certain == certain and one.detect(sample)), None)
    if format is None:
        return []
    check_size(file.name, len(sample.data))
    dumps = format.split(file, sample)
    return [Dump(file.name, Content.of_file(format.name, file, sample.binary))] if dumps is None else dumps


def _as_log(file: InputFile, sample: Sample) -> list[Dump]:
    data = sample.data
    # Searching for one byte is so fast that only a file with a no-break space's first byte is searched for both.
    pasted = data.find(b"\xc2") >= 0 and data.find(_NO_BREAK_SPACE.encode()) >= 0
    if not pasted and (dumps := _index(file, data, file.read)):
        # A program or a database may hold a header among its bytes, and must not be shared as a log.
        return dumps if not sample.binary or any(dump.content.complete for dump in dumps) else []
    if sample.binary:
        return []
    check_size(file.name, len(data))
    if not pasted and all(data.find(byte) < 0 for byte in (b"\0", b"\r", b"\x1b")):  # Decoding changes nothing.
        return []
    plain = decode(data).replace(_NO_BREAK_SPACE, " ")
    if any(marker.needle in plain for marker in LOG_MARKERS.values()):  # In UTF-16, or copied from a web page.
        recoded = plain.encode()
        return _index(file, recoded, partial(_part, recoded))
    return []


def _part(data: bytes, start: int, end: int) -> bytes:
    return data[start:end]


def _index(file: InputFile, data: Buffer, read: Callable[[int, int], bytes]) -> list[Dump]:
    marks = find_marks(data)
    if not marks:
        return []
    from passlens.pipeline.indexing.logs import index_log

    return index_log(file, data, read, marks)


def _among_other_text(name: str, text: str) -> list[Dump]:
    if not text or text.isspace():
        raise NoIRError(
            f"{name}: is empty\nCompilers print their dumps to stderr. Save a log with: COMMAND 2> passes.log"
        )
    if found := [dumps for format in FORMATS.values() if (dumps := format.find_in_text(name, text))]:
        return min(found, key=lambda dumps: dumps[0].line)
    rest = _COMMENTS.sub("", text, count=1)
    if not rest:
        raise NoIRError(f"{name}: holds only comments\n{WHAT_TO_GIVE}")
    advice = _FOR_A_MESSAGE if MESSAGE.search(rest) else WHAT_TO_GIVE
    opening = rest[:200].partition("\n")[0]
    raise NoIRError(f"{name}: holds no IR or pass dump that passlens reads\nIt starts: {opening}\n{advice}")
