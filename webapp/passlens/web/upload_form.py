"""Receiving the multipart form of an upload. Uploads are held in memory, a few at a time."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import IO

import orjson
from flask import Request, abort, request
from werkzeug.exceptions import ServiceUnavailable

from passlens.errors import LimitError
from passlens.inputs import InputFile, title_of, unpack_sides
from passlens.store.lifetimes import parse_lifetime
from passlens.web.current import current_site
from passlens.web.jobs import Submission
from passlens.web.limits import LARGE_BYTES, MAX_UPLOAD_FILES, UPLOADS_AT_ONCE

_MANIFEST = 'The manifest must be a JSON list with one {"name", "side", "mtime"} for each file part.'
_PATIENCE_SECONDS = 60

_upload_slots = threading.BoundedSemaphore(UPLOADS_AT_ONCE)


def read_upload_form() -> Submission:
    """The request's upload. Archives are unpacked here only if they come to little."""
    files = [InputFile(part.filename or "upload", part.read()) for part in request.files.getlist("file")]
    if not files:
        abort(400, "Send multipart/form-data with one or more files named `file`, as `curl -F file=@model.mlir` does.")
    form = request.form
    sides = _by_manifest(files, form["manifest"]) if "manifest" in form else _by_name(files)
    names = [side[0].name if len(side) == 1 else side[0].name.partition("/")[0] for side in sides]
    submission = Submission(
        sides,
        form.get("title", "").strip() or title_of(names),
        lifetime=parse_lifetime(form["lifetime"]) if form.get("lifetime") else None,
        unnamed="unnamed" in form,
        packed=True,
        run_tools=current_site().run_tools,
        left_out=_count("left_out"),
        unread=_count("unread"),
    )
    if submission.size > LARGE_BYTES:
        return submission
    try:
        return replace(submission, sides=unpack_sides(sides, submission.run_tools, LARGE_BYTES), packed=False)
    except LimitError:
        return submission


def _count(name: str) -> int:
    """A count from the form. It is only shown, so a sender gains nothing by a wrong one."""
    return min(max(request.form.get(name, 0, type=int), 0), MAX_UPLOAD_FILES)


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


class UploadRequest(Request):
    def _get_file_stream(self, *args: object, **kwargs: object) -> IO[bytes]:
        """Files are read whole anyway, and a temporary file for each would run a large folder out of descriptors."""
        return BytesIO()


@contextmanager
def upload_slot() -> Iterator[None]:
    """Each upload in progress is held in memory, so they take turns."""
    if not _upload_slots.acquire(timeout=_PATIENCE_SECONDS):
        raise ServiceUnavailable("The server is busy with other uploads. Try again in a minute.", retry_after=60)
    try:
        yield
    finally:
        _upload_slots.release()
