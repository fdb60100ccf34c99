"""From a stored upload to its Document, by way of an index on disk, so that a long log is scanned only once."""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence
from typing import Any

from passlens.activity import activity
from passlens.cache import CACHE
from passlens.inputs import InputFile
from passlens.inputs.files import MEMORY_BYTES
from passlens.pipeline import Document, open_document
from passlens.store import Store, Upload

Sides = Sequence[Sequence[InputFile]]
_INDEX = "index"
_BYTES_PER_DUMP = 4000
_UNNAMED = "a file"


def document_of(store: Store, upload: Upload, opened: Document | None = None) -> Document:
    """From memory if it is there; else the one that the caller has `opened`, or the store's."""

    def make() -> Document:
        return _without_names(opened or _open(store, upload), upload)

    def weigh(document: Document) -> int:
        return 2 * min(upload.size, MEMORY_BYTES) + _BYTES_PER_DUMP * len(document.dumps)

    document = CACHE.get(store.key_of(upload.id), make, weigh)
    document.title = upload.title
    return document


def keep_index(store: Store, upload: Upload, sides: Sides, document: Document) -> None:
    """Files are written as their numbers, so the index holds none of their bytes."""
    numbers = {file: number for number, file in enumerate(file for files in sides for file in files)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            return numbers.get(value) if isinstance(value, InputFile) else None

    Pickler(index := io.BytesIO()).dump((document.kind, document.dumps, document.skipped, document.unread))
    store.cache.put(upload.id, _INDEX, index.getvalue())


def _open(store: Store, upload: Upload) -> Document:
    sides = store.sides(upload.id)
    if index := store.cache.get(upload.id, _INDEX):
        files = [file for files in sides for file in files]

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, number: int) -> InputFile:
                return files[number]

        return Document(upload.title, *Unpickler(io.BytesIO(index)).load())
    with activity(f"Opening {upload.title}"):
        document = open_document(sides, upload.title)
    keep_index(store, upload, sides, document)
    return document


def _without_names(document: Document, upload: Upload) -> Document:
    """Release 0.1 stored the files that are no input too. A link shows only how many there were."""
    document.skipped = [(_UNNAMED, "holds no IR that passlens reads")] * (upload.left_out + len(document.skipped))
    document.unread = [_UNNAMED] * (upload.unread + len(document.unread))
    return document
