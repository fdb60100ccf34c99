"""The one way in for an input, whether from the command line, a request or the examples."""

from __future__ import annotations

from collections import Counter

import orjson

from passlens.activity import activity
from passlens.errors import InputError
from passlens.inputs import unpack_sides
from passlens.inputs.files import MEMORY_BYTES
from passlens.ir import Module
from passlens.pipeline import Document, open_document
from passlens.store import Store
from passlens.web.documents import Sides, document_of, keep_index
from passlens.web.dump_numbers import names_for_the_page
from passlens.web.jobs import BOOT, Question, Receipt, Submission
from passlens.web.limits import LONGEST_TITLE
from passlens.wording import counted, first_few
from passlens.workbench.page import boot

_PARSED_AT_ONCE = 256 << 10
"""A larger input is parsed while its page loads, and the page reports what is wrong with it."""


def take_in(store: Store, submission: Submission, upload_id: str) -> Receipt:
    """Store the files that are input, unless there are none, and keep them open for the first view."""
    with activity(f"Reading {submission.title}"):
        sides = unpack_sides(submission.sides, submission.run_tools) if submission.packed else submission.sides
        sides, document, whole = open_inputs_only(sides, submission.title)
    files = [file for side in sides for file in side]
    is_small = sum(file.size for file in files) < _PARSED_AT_ONCE
    if document.kind == "graph" and is_small:
        _require_ops(document.module(0))
    title = f"{submission.title}: {_contents(document, is_small)}" if submission.unnamed else submission.title
    with activity(f"Storing {submission.title}"):
        upload = store.add(
            sides,
            title[:LONGEST_TITLE],
            document.kind,
            len(document.dumps),
            submission.reuse,
            lifetime=submission.lifetime,
            left_out=submission.left_out + len(whole.skipped),
            unread=submission.unread + len(whole.unread),
            upload_id=upload_id,
        )
    receipt = Receipt(upload, whole.skipped, document.warnings)
    # An equal upload may have other names, and is opened under those.
    if upload.id == upload_id:
        keep_index(store, upload, sides, document)
        # A large input goes on to be read from the store, as the user's files may change and a copy takes room.
        fits = upload.size <= MEMORY_BYTES
        for file, stored in zip(files, (file for side in store.sides(upload.id) for file in side), strict=True):
            file.contents = file.contents if fits and isinstance(file.contents, bytes) else stored.contents
        document = document_of(store, upload, document)
        page = boot(document) | names_for_the_page(upload, document, (), str)
        # So that the page's frame need not wait for the first job.
        store.cache.put(upload.id, Question(BOOT).key(upload), orjson.dumps(page))
    return receipt


def open_inputs_only(sides: Sides, title: str) -> tuple[Sides, Document, Document]:
    """The files that are input, their document, and the document of all files, which tells what was left out."""
    whole = open_document(sides, title)
    if not whole.skipped:
        return sides, whole, whole
    if len(sides) == 1 or all(len(files) == 1 for files in sides):
        skipped = [dict(whole.skipped)] * len(sides)
    else:  # One name may be input on one side and not on another.
        skipped = [dict(open_document([files], title).skipped) for files in sides]
    kept = ([file for file in files if file.name not in names] for files, names in zip(sides, skipped, strict=True))
    sides = [files for files in kept if files]
    return sides, open_document(sides, title), whole


def _require_ops(module: Module) -> None:
    if module.error and not module.operations:
        raise InputError(module.error.describe(module.file))


def _contents(document: Document, is_small: bool) -> str:
    """Enough to tell one paste from another in a list."""
    dumps = document.dumps
    if document.has_passes:
        return f"{dumps[0].title} to {dumps[-1].title}" if len(dumps) > 1 else dumps[0].title
    if not is_small:
        return f"{counted(len(dumps), 'module')} of {dumps[0].format}"
    module = document.module(document.default_index)
    named = next((function.op.label for function in module.functions.values() if function.op), None)
    ops = Counter(
        op.name
        for function in module.functions.values()
        for op in function.walk()
        if not (op.traits.terminator or op.traits.constant or op.traits.wrapper)
    )
    commonest = first_few([name for name, _ in ops.most_common()], 3)
    return " with ".join(filter(None, [named and f"@{named}", commonest])) or "no ops"
