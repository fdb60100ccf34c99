"""A laid-out scene, in each format that it can be had in."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from passlens.ir.collector import collector_paused
from passlens.layout.layout import Layout, lay_out
from passlens.output.description import describe
from passlens.output.dot_export import write_dot
from passlens.output.raster import rasterise
from passlens.output.svg import LEAST_WIDTH, write_svg
from passlens.scene.view import View


@dataclass
class Drawing:
    scene: View
    layout: Layout
    matches: set[str] = field(default_factory=set)
    """The elements that a file marks as found by the search. The page marks them itself."""

    @property
    def notes(self) -> list[str]:
        failure = self.layout.failure
        return self.scene.notes + ([f"{failure}, so this is a simpler layout. Nothing is left out."] if failure else [])

    @collector_paused()
    def svg(self, standalone: bool = True) -> str:
        """A standalone SVG carries its own style, legend and notes."""
        return write_svg(self.scene, self.layout, self.notes, self.matches, standalone)

    def png(self) -> bytes:
        return rasterise(self.svg(), max(self.layout.width, LEAST_WIDTH), self.layout.height)

    def dot(self) -> str:
        return write_dot(self.scene)

    @collector_paused()
    def json(self) -> dict[str, Any]:
        return describe(self.scene, self.layout, self.notes)


@collector_paused()
def draw(scene: View) -> Drawing:
    return Drawing(scene, lay_out(scene))
