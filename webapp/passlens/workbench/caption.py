"""What a view shows, in words: for the head of an exported picture, and for its file's name."""

from __future__ import annotations

import re

from passlens.ir.module import TOP_LEVEL
from passlens.pipeline import Document
from passlens.scene.view import View
from passlens.workbench.bookmarks import bookmarked
from passlens.workbench.refs import name_and_label

_FOCUS = {"near": "around", "inputs": "upstream of", "users": "downstream of", "path": "paths from"}
_LONGEST_PART = 48


def caption(document: Document, view: View) -> list[str]:
    """The file, the pass or module, the function, the side and the focus, as far as each applies."""
    subject, state = view.subject, view.state
    parts = [document.title]
    if document.kind not in ("graph", "pair"):
        dump = document.dumps[subject.dump]
        parts.append(f"{dump.title} (dump {dump.index})" if document.has_passes else f"module {dump.index + 1}")
        if side_names(document, view):
            parts[-1] = title_of(document, view)
        elif subject.diff and state.base is not None:
            parts.append(f"against {document.dumps[state.base].title} (dump {state.base})")
    if state.show == "calls":
        parts.append("call graph")
    elif state.fn and state.fn != TOP_LEVEL:
        parts.append(f"@{state.fn}")
    if subject.partitions:
        parts.append(f"{len(subject.partitions)} partitions joined")
    if subject.diff:
        runs = side_names(document, view)
        before, after = runs or ("before side", "after side")
        parts.append({"before": before, "after": after}.get(state.side, " and ".join(runs or ("before", "after"))))
    if state.focus == "lineage" and state.lineage:
        parts.append(f"lineage of {bookmarked(document, state.lineage).item.name}")
    if state.focus in _FOCUS:
        ends = " to ".join(_name(view, key) for key in (state.of, state.to) if key)
        parts.append(f"{_FOCUS[state.focus]} {ends}")
    return parts


def title_of(document: Document, view: View) -> str:
    """The title of the dump or, for two runs, of the step."""
    place = step_in_view(document, view)
    return document.dumps[view.subject.dump].title if place is None else document.alignment.steps[place].title


def step_in_view(document: Document, view: View) -> int | None:
    return document.alignment.step_of(view.subject.dump, view.state.base) if document.kind == "runs" else None


def side_names(document: Document, view: View) -> tuple[str, str] | None:
    """Names for the two sides, if they are two runs and not a before and an after."""
    base = view.state.base
    across = (
        document.kind == "runs"
        and base is not None
        and document.dump(base).side != document.dump(view.subject.dump).side
    )
    return ("Run A", "Run B") if across else None


def file_stem(parts: list[str]) -> str:
    """The parts as a file name that is safe in any file system and shell."""
    return "--".join(re.sub(r"[^\w.]+", "-", part)[:_LONGEST_PART].strip("-.") for part in parts)[:200]


def _name(view: View, key: str) -> str:
    item = view.subject.find(key)
    kind, label = name_and_label(view.subject.module_of(item), item) if item else (key, None)
    return label or kind
