"""How much one request may bring, and how much is done at once."""

from __future__ import annotations

MAX_UPLOAD_BYTES = 2 << 30
MAX_UPLOAD_FILES = 100_000
LONGEST_TITLE = 200
MAX_HEADER_BYTES = 1 << 20
"""A link lists every open group, so it can be long."""
LARGE_BYTES = 1 << 20
"""A larger upload is read and drawn in a worker process."""
PRELOAD = "passlens.web.preload"
THREADS = 128
"""Most of them only wait for work that is done elsewhere."""
WAITING_IN_ALL = 112
WAITING_PER_QUEUE = 48
WORKERS = 4
UPLOADS_AT_ONCE = 4

TOO_LARGE = (
    f"An upload may hold up to {MAX_UPLOAD_BYTES >> 30} GiB in {MAX_UPLOAD_FILES:,} files. "
    "Send it compressed, as a .tar.gz or a .zip."
)
NO_ROOM_FOR_UPLOAD = "The server has no room for temporary files. Free some space on it and try again."
