"""Reading the multipart form of an upload."""

from __future__ import annotations

import orjson
from flask import abort, request

from passlens.inputs import MAX_UNPACKED_BYTES, InputFile, unpack
from passlens.pipeline import title_of

_MANIFEST = 'The manifest must be a JSON list with one {"name", "side", "mtime"} for each file part.'


def read_upload_form() -> tuple[list[list[InputFile]], str]:
    """The unpacked files of each side, a side being what one PATH is on the command line, and a title."""
    files = [InputFile(part.filename or "upload", part.read()) for part in request.files.getlist("file")]
    if not files:
        abort(400, "Send multipart/form-data with one or more files named `file`, as `curl -F file=@model.mlir` does.")
    groups = _by_manifest(files, request.form["manifest"]) if "manifest" in request.form else _by_name(files)
    names = [group[0].name if len(group) == 1 else group[0].name.partition("/")[0] for group in groups]
    return _unpacked(groups), request.form.get("title", "").strip() or title_of(names)


def _unpacked(groups: list[list[InputFile]]) -> list[list[InputFile]]:
    room = MAX_UNPACKED_BYTES
    sides: list[list[InputFile]] = [[] for _ in groups]
    for side, group in zip(sides, groups, strict=True):
        for file in group:
            members = unpack(file, room, among_others=len(group) > 1)
            room -= sum(len(member.data) for member in members)
            side += members
    return sides


def _by_name(files: list[InputFile]) -> list[list[InputFile]]:
    """Each part stands alone, unless there are more than a pair and they are named as the files of a folder."""
    is_folder = len(files) > 2 and all("/" in file.name for file in files)
    return [files] if is_folder else [[file] for file in files]


def _by_manifest(files: list[InputFile], manifest: str) -> list[list[InputFile]]:
    """A part's own headers can carry neither a time nor every name."""
    try:
        entries = orjson.loads(manifest)
    except orjson.JSONDecodeError:
        abort(400, _MANIFEST)
    if not isinstance(entries, list) or len(entries) != len(files):
        abort(400, _MANIFEST)
    sides: dict[int, list[InputFile]] = {}
    for entry, file in zip(entries, files, strict=True):
        match entry:
            case {"name": str(name), "side": int(side), "mtime": int() | float() | None as mtime}:
                sides.setdefault(side, []).append(InputFile(name, file.contents, mtime and float(mtime)))
            case _:
                abort(400, _MANIFEST)
    return [sides[side] for side in sorted(sides)]
