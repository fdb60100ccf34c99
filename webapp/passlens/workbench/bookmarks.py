"""Naming an op of one view from the link of another: `DUMP:KEY`, or `DUMP,BASE:KEY` in a chosen comparison."""

from __future__ import annotations

from typing import NamedTuple

from passlens.errors import NotFoundError
from passlens.ir import Module
from passlens.ir.keys import Keys
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject, choose_subject


class BookmarkedOp(NamedTuple):
    subject: Subject
    base: int | None
    item: OpOrArg

    @property
    def module(self) -> Module:
        return self.subject.module_of(self.item)


def bookmark(document: Document, subject: Subject, base: int | None, item: OpOrArg) -> str:
    dumps, key = [subject.dump, base], subject.key(item)
    for dump, partition in subject.partitions.items():
        if partition is subject.module_of(item):
            dumps, key = [dump, dump], partition.derived(Keys).of(item)
    return ",".join(document.names.all[dump] for dump in dumps if dump is not None) + f":{key}"


def bookmarked(document: Document, text: str) -> BookmarkedOp:
    names, _, key = text.partition(":")
    dump, _, base = names.partition(",")
    state = ViewState(document.names.index(dump), document.names.index(base) if base else None)
    subject = choose_subject(document, state)
    item = subject.find(key)
    if item is None:
        raise NotFoundError(f"There is no op {key} in {document.dumps[subject.dump].title}. Was the link cut short?")
    return BookmarkedOp(subject, state.base, item)
