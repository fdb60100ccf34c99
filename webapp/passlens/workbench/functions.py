"""The functions of a view's module, with the signatures by which people know them."""

from __future__ import annotations

from passlens.analysis.calls import Calls
from passlens.scene.subject import Subject
from passlens.workbench.refs import Json


def list_functions(subject: Subject) -> list[Json]:
    """Those of signatures come first. A GraphDef's library has no order of its own, so it is sorted."""
    signatures = {
        subject.name_of(function): names for function, names in subject.module.derived(Calls).signatures.items()
    }
    listed: list[Json] = [{**entry, "signatures": signatures.get(entry["name"], [])} for entry in subject.functions()]
    by_name = subject.module.format == "graphdef"
    return sorted(listed, key=lambda one: (not one["signatures"], one["signatures"], one["name"] if by_name else ""))
