"""Colourings: a value for each op, how a group sums it, and its scale."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from passlens.ir import Module, Operation, Value
from passlens.registry import Seam

UNKNOWN = math.nan
"""The value of an op that has one, which cannot be worked out. Test for it with `math.isnan`."""

ValueOf = Callable[[Operation | Value], str | tuple[str, ...] | float | None]
"""For an op or argument: its category or categories; on a scale, its number; None if the colouring says nothing."""


class Scale(NamedTuple):
    format: Callable[[float], str] = "{:.3g}".format
    total: Callable[[Iterable[float]], float] = math.fsum
    """What a closed group shows for the numbers of its ops."""
    logarithmic: bool = False


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str
    """Completes "Colour by …"."""
    values: Callable[[Module], ValueOf]
    scale: Scale | None = None
    """None if the values are categories."""
    colours: Mapping[str, int] = field(default_factory=dict)
    """Categories with a fixed colour, from 0 to 9. The others get one from their name."""
    neutral: str = "none"
    """The category of ops with no value, which is grey."""
    applies: Callable[[Module], bool] = lambda module: True
    """Whether the menu offers it. It is asked for every view, so it must be quick."""
    of_module: Callable[[Module], tuple[float, int]] | None = None
    """A whole module's total, which the timeline plots over the passes, and how many ops that leaves out as unknown."""
    is_placement: bool = False
    """It says where ops run, so it is the default if it applies and no op has a device."""


COLOURINGS = Seam[Colouring]("COLOURINGS")
"""For `color=NAME`."""
