"""A user's values, kept with an upload."""

from __future__ import annotations

from passlens.data.model import DataSet
from passlens.store import Store
from passlens.store.uploads import FOR_EVERY_LINK

_FOR_ITS_LINKS = "data"


def attach_data(store: Store, upload_id: str, data: DataSet, to_every_link: bool) -> str:
    """Gives what a link's `data` parameter calls it."""
    return store.attach(upload_id, FOR_EVERY_LINK if to_every_link else _FOR_ITS_LINKS, data.encoded())


def default_data(store: Store, upload_id: str) -> str | None:
    """What a link shows that names none."""
    return next((id for id, name in store.attachments(upload_id).items() if name == FOR_EVERY_LINK), None)
