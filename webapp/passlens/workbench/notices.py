"""The banners above a drawing: what went wrong in reading it, and what the compiler said about it."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.pipeline import Document
from passlens.scene.subject import Subject
from passlens.wording import counted, head
from passlens.workbench.refs import Json

_LONGEST_NOTICE = 20_000
_MOST_WARNINGS = 50


def notices(document: Document, subject: Subject) -> Iterator[Json]:
    yield from (notice("warning", warning) for warning in document.warnings)
    run = document.run(subject.dump)
    if run.last.failed:
        yield notice("error", f"{run.last.title} failed. This is the IR as it left it.", run.diagnostics)
    elif run.diagnostics:
        yield notice("warning", f"Printed while {run.last.title} ran", run.diagnostics)
    for module in subject.modules:
        if module.error:
            title = "This was read only up to an error. Fix or cut that part and open it again to see the rest."
            yield notice("error", title, module.error.describe(module.file_name))
        if module.warnings:
            text = "\n".join(problem.describe(module.file_name) for problem in module.warnings[:_MOST_WARNINGS])
            yield notice("warning", f"{counted(len(module.warnings), 'warning')} about {module.file_name}", text)
    if document.skipped and not document.has_passes:
        # Their names are no business of whoever has the link.
        yield notice("info", f"{counted(len(document.skipped), 'file')} passed over")


def notice(level: str, title: str, text: str = "") -> Json:
    return {"level": level, "title": title, "text": head(text, _LONGEST_NOTICE)}
