"""Uploads, kept in SQLite or PostgreSQL: the original bytes as compressed, content-addressed blobs."""

from passlens.store.uploads import Store, Upload

__all__ = ["Store", "Upload"]
