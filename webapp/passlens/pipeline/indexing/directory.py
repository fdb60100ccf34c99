"""Indexing many files at once: a dump directory, an archive or a dropped folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from passlens.errors import InputError
from passlens.inputs import InputFile
from passlens.inputs.signatures import SOURCE_OR_DOCUMENT, not_input_beside
from passlens.pipeline.conventions import CONVENTIONS, Folder, natural_key
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.indexing.scanning import NoIRError, scan

_TOO_SHORT_TO_TELL = 24


@dataclass(eq=False, repr=False)
class SkippedFiles:
    """The files that were passed over."""

    reasons: list[tuple[str, str]] = field(default_factory=list)
    """Each file's name, and why."""
    unread: list[str] = field(default_factory=list)
    """The names of those that hold, or may hold, IR."""


def index_files(files: Sequence[InputFile], title: str, passed_over: SkippedFiles) -> list[Dump]:
    """The files' dumps, in the order in which the compiler made them."""
    found, errors = _scan_all(files)
    if not found:
        raise InputError(_nothing_usable(title, errors))
    # A verbose log may quote graphs, which then look like chunks.
    others = [file for file in files if file in errors or found[file][0].origin == "chunk"]
    singles = [_checked(dumps[0]) for dumps in found.values() if len(dumps) == 1]
    singles += _truncated_dumps(errors, singles)
    singles.sort(key=lambda dump: natural_key(dump.file))
    folder = Folder(singles, others, {file.name: file for file in files}, common_root(list(found)))
    named = _claim(folder)
    taken = {file.name for file in (*folder.used, *folder.by_products)} | {dump.file for dump in named}
    plain = [dump for dump in folder.dumps if dump.file not in taken and folder.files[dump.file] not in errors]
    logs = [dumps for dumps in found.values() if len(dumps) > 1 and dumps[0].file not in taken]
    logs.sort(key=lambda dumps: natural_key(dumps[0].file))
    errors = {file: error for file, error in errors.items() if file.name not in taken}
    passed_over.reasons += [(file.name, _reason(file, error)) for file, error in errors.items()]
    passed_over.reasons += [(file.name, reason) for file, reason in folder.by_products.items()]
    passed_over.reasons += [(dump.file, reason) for dump, reason in folder.duplicates.items()]
    # Where most files are of no known kind, the compiler may well write a format that passlens does not know.
    doubtful = len(errors) > len(found) > 1
    passed_over.unread += [file.name for file, error in errors.items() if doubtful or not isinstance(error, NoIRError)]
    if len(logs) + bool(named) + bool(plain) > 1:
        logs = [[dump.qualified(dump.file.removeprefix(folder.root)) for dump in log] for log in logs]
        plain = [dump.qualified("other files") for dump in plain]
    return [*named, *(dump for log in logs for dump in log), *plain]


def _scan_all(files: Sequence[InputFile]) -> tuple[dict[InputFile, list[Dump]], dict[InputFile, InputError]]:
    """The dumps of the files that hold IR, and why the others do not."""
    unwanted = not_input_beside(posixpath.basename(file.name) for file in files)
    found, errors = {}, {}
    for file in files:
        try:
            if unwanted.intersection(file.name.split("/")):
                raise NoIRError("is a part of a saved model that holds no graph")
            if re.search(SOURCE_OR_DOCUMENT, file.name, re.IGNORECASE):
                raise NoIRError("is source code or a document")
            found[file] = scan(file, in_folder=True)
        except InputError as error:
            errors[file] = error.with_traceback(None)  # Its frames hold the file's bytes.
    return found, errors


def _reason(file: InputFile, error: InputError) -> str:
    """The first line quotes nothing of the file."""
    return str(error).removeprefix(f"{file.name}: ").partition("\n")[0]


def _checked(dump: Dump) -> Dump:
    """A lone file is parsed at once, but a fault in one of hundreds would go unseen."""
    content = dump.content
    if dump.origin == "chunk" or content.binary or content.parse or FORMATS[dump.format].is_complete(content.text()):
        return dump
    return dump.cut_off()


def _truncated_dumps(errors: dict[InputFile, InputError], dumps: Sequence[Dump]) -> list[Dump]:
    """A full disk leaves files that are empty or nearly so. They are dumps if a convention knows their names."""
    formats = {_extension(dump.file): dump.format for dump in dumps}
    return [
        Dump(file.name, Content.of_text(formats[_extension(file.name)], "", complete=False), mtime=file.mtime)
        for file in errors
        if file.size < _TOO_SHORT_TO_TELL and _extension(file.name) in formats
    ]


def _extension(name: str) -> str:
    return posixpath.splitext(name)[1]


def _claim(folder: Folder) -> list[Dump]:
    """The dumps whose names a convention knows. The rest stay in the folder."""
    named = []
    for arrange in CONVENTIONS.values():
        named += arrange(folder)
        claimed = {dump.file for dump in (*named, *folder.duplicates)}
        folder.dumps = [dump for dump in folder.dumps if dump.file not in claimed]
    return named


def common_root(files: Sequence[InputFile]) -> str:
    folders = [posixpath.dirname(file.name) for file in files if posixpath.isabs(file.name)]
    return posixpath.join(posixpath.commonpath(folders), "") if folders else ""


def _nothing_usable(title: str, errors: dict[InputFile, InputError]) -> str:
    """Names each kind of file once, the formats that passlens knows of first."""
    reasons = {file: _reason(file, error) for file, error in errors.items()}
    kinds = {reason[:24]: f"\n  {file.name}: {reason}" for file, reason in reversed(reasons.items())}
    examples = sorted(kinds.values(), key=lambda line: "does not read" not in line)[:4]
    return f"{title}: none of its {len(reasons)} files holds IR that passlens reads{''.join(examples)}"
