"""Indexing many files at once: a dump directory, an archive or a dropped folder."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from passlens.errors import InputError
from passlens.inputs import InputFile
from passlens.inputs.kinds import not_input_beside
from passlens.pipeline.conventions import CONVENTIONS, Folder, natural_key
from passlens.pipeline.dump import Dump
from passlens.pipeline.indexing.scanning import scan


def index_files(files: Sequence[InputFile], title: str, skipped: list[tuple[str, str]]) -> list[Dump]:
    """Their dumps in true order. Files with no IR are added to `skipped`."""
    found, reasons = _scan_all(files)
    if not found:
        raise InputError(_nothing_usable(title, reasons))
    # A verbose log may quote graphs, which then look like chunks.
    others = [file for file in files if file in reasons or found[file][0].origin == "chunk"]
    in_order = sorted(found, key=lambda file: natural_key(file.name))
    folder = Folder([found[file][0] for file in in_order if len(found[file]) == 1], others, _common_root(in_order))
    named = _claim(folder)
    used = {file.name for file in folder.used}
    plain = [dump for dump in folder.dumps if dump.file not in used]
    logs = [found[file] for file in in_order if len(found[file]) > 1 and file.name not in used]
    skipped += [(file.name, reason) for file, reason in reasons.items() if file.name not in used]
    skipped += [(dump.file, reason) for dump, reason in folder.duplicates.items()]
    if len(logs) + bool(named) + bool(plain) > 1:
        logs = [[dump.qualified(dump.file.removeprefix(folder.root)) for dump in log] for log in logs]
        plain = [dump.qualified("other files") for dump in plain]
    return [*named, *(dump for log in logs for dump in log), *plain]


def _scan_all(files: Sequence[InputFile]) -> tuple[dict[InputFile, list[Dump]], dict[InputFile, str]]:
    """The dumps of the files that hold IR, and why the others do not."""
    unwanted = not_input_beside(posixpath.basename(file.name) for file in files)
    found, reasons = {}, {}
    for file in files:
        try:
            if unwanted.intersection(file.name.split("/")):
                raise InputError("is a part of a saved model that holds no graph")
            found[file] = scan(file)
        except InputError as error:
            # The first line quotes nothing of the file, which whoever gets the link is not meant to see.
            reasons[file] = str(error).removeprefix(f"{file.name}: ").partition("\n")[0]
    return found, reasons


def _claim(folder: Folder) -> list[Dump]:
    """The dumps whose names a convention knows. The rest stay in the folder."""
    named = []
    for arrange in CONVENTIONS.values():
        named += arrange(folder)
        claimed = {dump.file for dump in (*named, *folder.duplicates)}
        folder.dumps = [dump for dump in folder.dumps if dump.file not in claimed]
    return named


def _common_root(files: Sequence[InputFile]) -> str:
    folders = [posixpath.dirname(file.name) for file in files if posixpath.isabs(file.name)]
    return posixpath.join(posixpath.commonpath(folders), "") if folders else ""


def _nothing_usable(title: str, reasons: dict[InputFile, str]) -> str:
    """Names each kind of file once, the formats that passlens knows of first."""
    kinds = {reason[:24]: f"\n  {file.name}: {reason}" for file, reason in reversed(reasons.items())}
    examples = sorted(kinds.values(), key=lambda line: "does not read" not in line)[:4]
    return f"{title}: none of its {len(reasons)} files holds IR that passlens reads{''.join(examples)}"
