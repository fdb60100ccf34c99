"""A laid-out scene, in each format that it can be had in."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from passlens.ir.collector import collector_paused
from passlens.layout.layout import Layout, lay_out
from passlens.output.changes import compare_with_sent
from passlens.output.description import describe
from passlens.output.legend import Heading, set_heading
from passlens.output.svg import write_svg
from passlens.scene.model import Scene


@dataclass(frozen=True)
class Drawing:
    scene: Scene
    layout: Layout
    caption: str = ""
    """What a file says that it shows."""
    matches: Collection[str] = ()
    """The elements that a file marks as found by the search. The page marks them itself."""

    @property
    def notes(self) -> list[str]:
        failure = self.layout.failure
        return [*self.scene.notes, *[f"{failure}, so this is a simpler layout. Nothing is left out."] * bool(failure)]

    @collector_paused()
    def svg(self) -> str:
        """As a file, which carries its own style, caption, legend and notes."""
        return write_svg(self.scene, self.layout, self._heading(), self.matches)

    @collector_paused()
    def for_page(self, earlier: str = "") -> dict[str, Any]:
        """The SVG and JSON for a page that shows the drawing with the `earlier` token, and the token of this one."""
        token, kept = compare_with_sent(self.scene, self.layout, earlier)
        described = describe(self.scene, self.layout, False, kept) | {"notes": self.notes, "caption": self.caption}
        return {"svg": write_svg(self.scene, self.layout, None, kept=kept), "token": token, "drawing": described}

    def png(self) -> bytes:
        from passlens.output.raster import rasterise  # Its libraries would delay every first drawing.

        @collector_paused()
        def write(more_notes: list[str]) -> tuple[str, int, int]:
            heading = self._heading(*more_notes)
            return (
                write_svg(self.scene, self.layout, heading, self.matches),
                heading.width,
                heading.height + self.layout.height,
            )

        return rasterise(write)

    def dot(self) -> str:
        from passlens.output.dot_export import write_dot

        return write_dot(self.scene, self.caption)

    @collector_paused()
    def json(self) -> dict[str, Any]:
        """Unlike the page's, it lists the ops in closed groups, which may be a million."""
        return describe(self.scene, self.layout, True) | {"notes": self.notes, "caption": self.caption}

    def _heading(self, *more_notes: str) -> Heading:
        return set_heading(self.scene, self.caption, [*self.notes, *more_notes], self.layout.width)


@collector_paused()
def draw(scene: Scene, caption: str = "", matches: Collection[str] = ()) -> Drawing:
    return Drawing(scene, lay_out(scene), caption, matches)
