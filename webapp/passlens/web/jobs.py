"""Submitting work on an upload. Its functions are imported on use, so a server that uses workers starts sooner."""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from passlens.errors import PasslensError
from passlens.inputs import InputFile
from passlens.store import Upload
from passlens.store.uploads import new_id
from passlens.web.limits import LARGE_BYTES
from passlens.web.queues import AbandonedError, Job
from passlens.web.scheduler import IsWanted, always
from passlens.web.site import Site

BOOT = "(boot)"
FIRST_VIEW = "(first view)"
DUMP_PARAMETERS = ("dump", "base")
_FOR_THE_PAGE_ALONE = ("at", "source", "table")
_OF_ALL_PASSES = {"timeline": (), "modules": (), "ends": (), "trend": ("q",), "measure": ("color",)}
"""The questions that take longest, with the parameters that they read."""


class Question(NamedTuple):
    name: str
    """One of the page's questions, a file's extension with its dot, `BOOT` or `FIRST_VIEW`."""
    query: tuple[tuple[str, str], ...] = ()

    def essential(self) -> Question:
        """The question without the parameters that do not change its answer, so that any view finds that again."""
        if self.name == FIRST_VIEW:
            query = [pair for pair in self.query if pair[0] not in _FOR_THE_PAGE_ALONE]
            return self._replace(query=tuple(sorted(query, key=lambda pair: pair[0])))
        if self.name in _OF_ALL_PASSES:
            return self._replace(query=tuple(pair for pair in self.query if pair[0] in _OF_ALL_PASSES[self.name]))
        return self

    def key(self, upload: Upload) -> str:
        """All that the answer depends on."""
        return ascii((upload.id, upload.title, upload.attachments, *self))


@dataclass(frozen=True, eq=False, repr=False)
class Submission:
    """An input on its way into the store."""

    sides: Sequence[Sequence[InputFile]]
    """The files of each PATH."""
    title: str
    reuse: bool = False
    """If an equal upload is stored, that one is moved to the top of the list and nothing is added."""
    lifetime: timedelta | None = None
    unnamed: bool = False
    """It was pasted or piped, so its title is to say what it holds."""
    packed: bool = False
    """Its archives are still to be unpacked."""
    run_tools: bool = False
    left_out: int = 0
    unread: int = 0
    """What the sender has withheld already, counted as in `Upload`."""

    @property
    def size(self) -> int:
        return sum(file.size for files in self.sides for file in files)


class Receipt(NamedTuple):
    upload: Upload
    skipped: list[tuple[str, str]]
    """The files that were not kept, each with the reason. Only the sender may see them."""
    warnings: list[str]


def ask(site: Site, upload: Upload, question: Question, is_wanted: IsWanted = always) -> bytes:
    question = question.essential()
    key = question.key(upload)
    if kept := site.store.cache.get(upload.id, key):
        return kept
    job = Job(key, partial(_call, "answers:answer", site.store, upload, question))
    if question.name == ".html":
        return bytes(site.scheduler.export(is_large(upload.size), job, is_wanted))
    return bytes(site.scheduler.run(upload.id, is_large(upload.size), job, is_wanted))


def read_error(site: Site, upload: Upload, index: int | None) -> str | None:
    job = Job(object(), partial(_call, "answers:read_error", site.store, upload, index))
    error: str | None = site.scheduler.run(upload.id, is_large(upload.size), job)
    return error


def submit(site: Site, submission: Submission, in_worker: bool = False, is_wanted: IsWanted = always) -> Receipt:
    """Stores an input. If its sender hangs up meanwhile, it is removed again."""
    upload_id = new_id()
    job = Job(upload_id, partial(_call, "intake:take_in", site.store, submission, upload_id), urgent_stop=True)
    try:
        receipt: Receipt = site.scheduler.run(upload_id, True, job, is_wanted) if in_worker else job.call()
        if not is_wanted():
            raise AbandonedError("The upload was cancelled.")
    except BaseException:
        with suppress(PasslensError):
            site.store.remove(upload_id)
        site.forget(upload_id)
        raise
    site.scheduler.alias(upload_id, receipt.upload.id)
    return receipt


def is_large(size: int) -> bool:
    return size > LARGE_BYTES


def _call(function: str, *args: Any) -> Any:
    return pkgutil.resolve_name(f"{__package__}.{function}")(*args)
