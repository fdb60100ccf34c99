"""Uploading to another passlens server."""

from __future__ import annotations

import ssl
from pathlib import PurePath
from urllib.parse import quote

import httpx
import orjson

from passlens.data.model import DataSet
from passlens.errors import LimitError, PasslensError
from passlens.inputs.zstandard import zstd
from passlens.web.jobs import Submission
from passlens.web.limits import MAX_UPLOAD_BYTES

_TIMEOUT_SECONDS = 600


def upload(server: str, token: str, submission: Submission, data: DataSet | None = None) -> str:
    """The link. Redirects are not followed, so the token and the files go to the given address and nowhere else."""
    files = [zstd.compress(memoryview(file.data)) for side in submission.sides for file in side]
    if sum(map(len, files)) >= MAX_UPLOAD_BYTES:
        limit = f"{MAX_UPLOAD_BYTES >> 30} GiB"
        raise LimitError(f"{submission.title}: comes to more than the {limit} of one upload, compressed")
    headers = {"Authorization": f"Bearer {token}"}
    try:
        # The system's certificates, among which a company's own is installed.
        with httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS, verify=ssl.create_default_context()) as client:
            # A wrong address or token shows before anything confidential or large is sent.
            _checked(server, client.post(f"{server}/api/session"))
            parts = [("file", ("file.zst", content)) for content in files]
            answer = _checked(server, client.post(f"{server}/api/uploads", data=_fields(submission), files=parts))
            if data and isinstance(upload_id := answer.get("id"), str):
                address, values = f"{server}/api/uploads/{quote(upload_id, safe='')}/data", orjson.dumps(data.records())
                _checked(server, client.post(address, data={"every_link": "1"}, files={"file": (data.name, values)}))
    except httpx.HTTPError as error:
        raise PasslensError(f"cannot reach {server}: {error}") from None
    match answer:
        case {"url": str(url)} if not submission.lifetime or answer.get("expires"):
            return url
        case {"url": str(url)}:
            raise PasslensError(f"{server} is too old to know lifetimes, and will keep {url} until it is deleted")
    raise PasslensError(f"{server} does not answer as a passlens server does. Check the address.")


def _fields(submission: Submission) -> dict[str, str]:
    # The directory that a lone file lies in is the sender's own business.
    manifest = [
        {"name": PurePath(file.name).name if len(files) == 1 else file.name, "side": side, "mtime": file.mtime}
        for side, files in enumerate(submission.sides)
        for file in files
    ]
    fields = {
        "title": submission.title,
        "manifest": orjson.dumps(manifest).decode(),
        "lifetime": submission.lifetime and f"{submission.lifetime.total_seconds():.0f}s",
        "unnamed": submission.unnamed,
        "left_out": submission.left_out,
        "unread": submission.unread,
    }
    return {name: str(value) for name, value in fields.items() if value}


def _checked(server: str, response: httpx.Response) -> dict[str, object]:
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if response.is_success:
        return answer if isinstance(answer, dict) else {}
    if response.status_code == 401:
        raise PasslensError(f"{server}: the token in PASSLENS_TOKEN was refused")
    if location := response.headers.get("Location"):
        raise PasslensError(f"{server}: it redirects to {location}. Give that server's address instead.")
    match answer:
        case {"error": {"message": str(message)}}:
            raise PasslensError(f"{server}: {message}")
    raise PasslensError(
        f"{server}: {response.status_code} {response.reason_phrase}. "
        "Check the address, and the limits of any proxy in front of the server."
    )
