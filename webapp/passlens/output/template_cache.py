"""Compiled templates, kept beside their sources as Python keeps its own bytecode. Compiling them delays each start."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from passlens.assets import TEMPLATES


class TemplateCache(FileSystemBytecodeCache):
    def __init__(self) -> None:
        super().__init__(str(TEMPLATES / "__pycache__"))

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # An installation may be read-only.
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)
