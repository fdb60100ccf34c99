"""The API for uploads: add, list, rename, delete."""

from __future__ import annotations

from flask import Blueprint, request

from passlens.errors import PasslensError
from passlens.inputs import InputFile
from passlens.inputs.gathering import unpack
from passlens.store import Upload
from passlens.web.current import client_is_there, current_site, link
from passlens.web.jobs import is_large, submit
from passlens.web.limits import LONGEST_TITLE
from passlens.web.upload_form import read_upload_form, upload_slot

blueprint = Blueprint("uploads", __name__, url_prefix="/api/uploads")


@blueprint.post("")
def add() -> tuple[dict[str, object], int]:
    with upload_slot():
        submission = read_upload_form()
        receipt = submit(current_site(), submission, submission.packed or is_large(submission.size), client_is_there())
    left_out = [{"name": name, "reason": reason} for name, reason in receipt.skipped]
    return _describe(receipt.upload) | {"left_out": left_out, "warnings": receipt.warnings}, 201


@blueprint.post("/<upload_id>/data")
def add_data(upload_id: str) -> tuple[dict[str, str], int]:
    """Values for its ops, from the part `file`. With `every_link`, they show in links that name no data too."""
    from passlens.data.reading import MAX_DATA_BYTES, read_data
    from passlens.web.attached_data import attach_data

    request.max_content_length = MAX_DATA_BYTES
    with upload_slot():
        if "file" not in request.files:
            raise PasslensError("Send the values as the multipart field `file`.")
        file = InputFile(request.files["file"].filename or "data", request.files["file"].read())
        data = read_data(file.name, unpack(file, MAX_DATA_BYTES))
    data_id = attach_data(current_site().store, upload_id, data, "every_link" in request.form)
    return {"data": data_id, "url": f"{link(upload_id)}?data={data_id}"}, 201


@blueprint.get("")
def index() -> dict[str, object]:
    return {"uploads": [_describe(upload) for upload in current_site().store.uploads()]}


@blueprint.patch("/<upload_id>")
def rename(upload_id: str) -> dict[str, object]:
    match request.get_json(silent=True):
        case {"title": str(title)} if 0 < len(title.strip()) <= LONGEST_TITLE:
            return _describe(current_site().store.rename(upload_id, title))
    raise PasslensError(f'Send JSON such as {{"title": "a name"}}, with a name of 1 to {LONGEST_TITLE} characters.')


@blueprint.delete("/<upload_id>")
def remove(upload_id: str) -> tuple[str, int]:
    site = current_site()
    site.store.remove(upload_id)
    site.forget(upload_id)
    return "", 204


def _describe(upload: Upload) -> dict[str, object]:
    return upload.json() | {"url": link(upload.id)}
