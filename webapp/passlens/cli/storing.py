"""Reading the paths of a command line, and putting them in the store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from passlens.cli.progress import progress
from passlens.cli.skipped import describe_skipped
from passlens.cli.terminal import say
from passlens.data.model import DataSet
from passlens.inputs import gather, title_of
from passlens.web.jobs import Receipt, Submission, is_large, submit
from passlens.web.site import Site

if TYPE_CHECKING:
    from passlens.pipeline import Document


def gather_paths(paths: Sequence[str], lifetime: timedelta | None = None) -> Submission:
    title = title_of(paths)
    with progress(f"Reading {title}"):
        sides = [gather(path) for path in paths]
    return Submission(sides, title, reuse=True, lifetime=lifetime, unnamed=list(paths) == ["-"])


def store(site: Site, submission: Submission, to_serve: bool, data: DataSet | None = None) -> Receipt:
    """With `to_serve`, the worker that will draw the input starts first."""
    if to_serve and is_large(submission.size):
        site.scheduler.warm_up()
    elif to_serve:
        from passlens.layout.engine import warm_up

        warm_up()
    if data:  # An equal upload's links must not start to show it.
        submission = replace(submission, reuse=False)
    with progress(f"Reading {submission.title}"):
        receipt = submit(site, submission)
    report_left_out(receipt.skipped, receipt.warnings)
    if data:
        from passlens.web.attached_data import attach_data
        from passlens.web.documents import document_of

        attach_data(site.store, receipt.upload.id, data, to_every_link=True)
        receipt = receipt._replace(upload=site.store.get(receipt.upload.id))
        report_matches(data, document_of(site.store, receipt.upload))
    return receipt


def report_left_out(skipped: list[tuple[str, str]], warnings: list[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    for line in describe_skipped(skipped):
        say(f"Left out {line}", err=True)


def report_matches(data: DataSet, document: Document) -> None:
    """Says how well the data matches the ops of the view that opens first."""
    from passlens.data.matching import describe_matches
    from passlens.scene.data_colourings import dump_for
    from passlens.scene.state import ViewState
    from passlens.scene.subject import choose_subject

    subject = choose_subject(document, ViewState(dump=dump_for(data, document)))
    say(describe_matches(data, subject.modules), err=True)
