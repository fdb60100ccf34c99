"""Reading the paths of a command line, and putting them in the store."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.cli.opening import warn_about
from passlens.cli.progress import progress
from passlens.cli.terminal import say
from passlens.inputs import gather
from passlens.pipeline import title_of
from passlens.store import Upload
from passlens.web.intake import take_in
from passlens.web.site import Site

_MOST_SKIPPED = 3


def store_paths(site: Site, paths: Sequence[str]) -> Upload:
    title = title_of(paths)
    with progress(f"Reading {title}"):
        sides = [gather(path) for path in paths]
        upload = take_in(site, sides, title, reuse=True)
    skipped = warn_about(site.document(upload)).skipped
    for name, reason in skipped[:_MOST_SKIPPED]:
        say(f"Skipped {name}: {reason}", err=True)
    if len(skipped) > _MOST_SKIPPED:
        say(f"Skipped {len(skipped) - _MOST_SKIPPED} more files.", err=True)
    return upload
