"""Everything that a link says about a view."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from passlens.errors import PasslensError
from passlens.scene.annotations import GROUPINGS
from passlens.scene.colouring import COLOURINGS

CHOICES = {
    "show": ("graph", "calls", "partitions"),
    "plumbing": ("pins", "written"),
    "control": ("show", "hide"),
    "side": ("both", "before", "after", "split"),
    "focus": ("near", "inputs", "users", "path", "lineage"),
}
_NUMBERS = ("dump", "base")
_LISTS = ("open", "closed")


@dataclass(frozen=True)
class ViewState:
    """Each field is a query parameter of the same name. None leaves the choice to the input."""

    dump: int | None = None
    """The chunk or dump to show."""
    base: int | None = None
    """The dump to compare it with. By default a pass's own input; `dump` itself for no comparison."""
    fn: str | None = None
    show: str = "graph"
    color: str | None = None
    """`device`, `kind`, `type`, or a colouring from a plugin or from the input."""
    data: str | None = None
    """Which of the upload's tables of values to lay over the ops."""
    group: str = "structure"
    """`structure`, `device`, `scope`, or a plugin's grouping."""
    plumbing: str = "pins"
    """`written` gives each gate, argument, terminator and tuple a node."""
    control: str = "show"
    side: str = "both"
    open: tuple[str, ...] = ()
    """Groups that were opened, oldest first."""
    closed: tuple[str, ...] = ()
    sel: str | None = None
    """The selected op. It is brought into view unless a group around it is in `closed`."""
    call: str | None = None
    """The box of the call that the selection lies in, where its function is open more than once."""
    follow: str | None = None
    """While stepping through passes, the op that was picked, as `DUMP:KEY`. The selection is what it is here."""
    lineage: str | None = None
    """An op of any dump, as `DUMP:KEY`. What came of it is lit or, with `focus=lineage`, shown alone."""
    focus: str | None = None
    of: str | None = None
    """The op that `focus` starts from."""
    to: str | None = None
    """The other end of a path."""
    only: str | None = None
    """The legend entry to isolate."""
    q: str | None = None
    source: str | None = None
    """The text that the Source panel shows, if it is open: `diff`, `before` or `after`."""
    table: str | None = None
    """The name of the table that is open."""
    order: str | None = None
    """After a step from another pass, the order from left to right that the layout kept."""
    at: str | None = None
    """The viewport: the drawing's x and y at its centre, and the zoom."""

    @classmethod
    def from_query(cls, pairs: Iterable[tuple[str, str]]) -> ViewState:
        """Unknown parameters are ignored, as chat and mail programs add their own to links."""
        known = {field.name for field in fields(cls)}
        values: dict[str, Any] = {}
        for name, text in pairs:
            if name not in known or not text:
                continue
            allowed = _allowed(name, text)
            if allowed and text not in allowed:
                raise PasslensError(f"{name} must be one of {', '.join(allowed)}, not {text!r}")
            if name in _NUMBERS:
                if not (text.isdecimal() and len(text) < 10):
                    raise PasslensError(f"{name} must be the number of a dump, not {text!r}")
                values[name] = int(text)
            else:
                values[name] = (*values.get(name, ()), text) if name in _LISTS else text
        return cls(**values)

    def to_query(self) -> list[tuple[str, str]]:
        pairs: list[tuple[str, str]] = []
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default:
                pairs += [(field.name, str(one)) for one in (value if field.name in _LISTS else [value])]
        return pairs


def _allowed(name: str, text: str) -> tuple[str, ...]:
    """The values that a parameter may have; empty if any. Colourings with a colon come with the input, unknown here."""
    if name == "color" and ":" not in text:
        return ("device", "kind", "type", *COLOURINGS)
    return ("structure", "device", "scope", *GROUPINGS) if name == "group" else CHOICES.get(name, ())
