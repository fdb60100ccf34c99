"""How far the ops on screen move in a step to the next pass, with their order kept and laid out afresh."""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Iterator

from benchmarks.start_up import EXAMPLES
from passlens.inputs import gather
from passlens.layout.layout import Layout
from passlens.output.drawing import draw
from passlens.pipeline import open_document
from passlens.scene.state import ViewState
from passlens.scene.view import build_view
from passlens.workbench.passes import timeline
from passlens.workbench.resolving import view_of
from passlens.workbench.steadiness import centre, draw_steadily, former_elements, mean_move
from passlens.workbench.stepping import step

STEPS = 25
LEAST_SHARED = 6


def moves(path: str) -> Iterator[tuple[float, Layout, float, Layout]]:
    """For each step between passes that changed something: the mean move and the layout, kept and afresh."""
    document = open_document([gather(path)], path)
    first, *later = [row for row in timeline(document, finish=True)["runs"] if row["status"] == "changed"][:STEPS]
    old = view_of(document, ViewState(dump=first["dump"], base=first["base"]))
    for row in later:
        new, _ = step(document, old, row["dump"], row["base"])
        former, earlier = former_elements(old, new), draw(old.scene).layout
        kept, afresh = draw_steadily(old.scene, new.scene, former), draw(new.scene).layout
        if len(former) >= LEAST_SHARED:
            places = {id: centre(earlier, was) for id, was in former.items()}
            yield mean_move(places, kept.layout), kept.layout, mean_move(places, afresh), afresh
        old = build_view(new.subject, ViewState.from_query(kept.scene.query))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipelines", nargs="*", help="logs or folders of dumps (default: an example)")
    paths = parser.parse_args().pipelines or [str(EXAMPLES / "linalg_to_loops.log.gz")]
    kept, kept_layouts, afresh, fresh_layouts = zip(*(one for path in paths for one in moves(path)), strict=True)
    for how, pixels, layouts in ("order kept", kept, kept_layouts), ("afresh", afresh, fresh_layouts):
        crossings = sum(layout.crossings for layout in layouts)
        print(f"{len(pixels)} steps, {how}: median move {statistics.median(pixels):.0f} px, {crossings:,} crossings")


if __name__ == "__main__":
    main()
