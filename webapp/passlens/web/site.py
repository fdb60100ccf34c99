"""What all the requests of one app share."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from passlens.cache import CACHE
from passlens.errors import NotFoundError, PasslensError
from passlens.store import Store, Upload
from passlens.web.address import DEFAULT_HOST, Address, server_url
from passlens.web.scheduler import Scheduler
from passlens.web.tickets import Tickets


@dataclass(frozen=True, eq=False, repr=False)
class Site:
    """It has no repr, as it holds secrets."""

    store: Store
    address: Address
    token: str
    signing_key: str
    """Includes the token, so that changing the token signs every browser out."""
    run_tools: bool = False
    """Whether other programs may be run on uploads, to convert them."""
    scheduler: Scheduler = field(default_factory=Scheduler)
    tickets: Tickets = field(default_factory=Tickets)

    @classmethod
    def open(
        cls,
        data_dir: Path | None = None,
        public_url: str | None = None,
        host: str = DEFAULT_HOST,
        token: str | None = None,
        database: str | None = None,
        run_tools: bool = False,
    ) -> Site:
        """What is not given comes from the environment."""
        public_url = public_url or os.environ.get("PASSLENS_PUBLIC_URL")
        address = Address(host or DEFAULT_HOST, server_url(public_url) if public_url else None)
        store = Store(data_dir, database)
        token = token or os.environ.get("PASSLENS_TOKEN", "").strip() or store.secret("token")
        if not (token.isascii() and token.isprintable()):
            raise PasslensError("PASSLENS_TOKEN must be printable ASCII, as it travels in an HTTP header")
        run_tools = run_tools or os.environ.get("PASSLENS_RUN_TOOLS") == "1"
        return cls(store, address, token, store.secret("signing key") + token, run_tools)

    def upload(self, upload_id: str) -> Upload:
        """Asked of the store each time, as another process may have renamed or deleted it."""
        try:
            return self.store.get(upload_id)
        except NotFoundError:
            self.forget(upload_id)
            raise

    def forget(self, upload_id: str) -> None:
        """Free the memory of an upload that is gone."""
        CACHE.forget(self.store.key_of(upload_id))
        self.scheduler.forget(upload_id)
