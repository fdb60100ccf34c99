"""Views of one graph pass work on to each other. What a link shows must not depend on the clicks that led to it."""

import random
from pathlib import Path

import pytest

import passlens
from passlens.scene.view import build_view
from scenes import layers, subject_of, toggled, view_of

EXAMPLES = Path(passlens.__file__).with_name("examples")
INPUTS = {
    "layers": [layers(100, locations=True)],
    "changed layers": [layers(100, locations=True), layers(100, odd=(3, 50), locations=True)],
    "loops": [EXAMPLES / "v1_nested_loops.pb"],
    "imported loops": [EXAMPLES / "v1_nested_loops.pb", EXAMPLES / "v1_nested_loops.coarsened.mlir"],
    "calls": [Path(__file__).with_name("v2_nested_loops.executor.mlir")],
    "launches": [EXAMPLES / "transformer_placed.launch.mlir"],
}


@pytest.mark.parametrize("state", [{}, {"color": "type"}, {"group": "device", "plumbing": "written"}])
@pytest.mark.parametrize("name", INPUTS)
def test_a_view_is_the_same_after_clicks_as_from_its_link(name, state):
    view, choose = view_of(*INPUTS[name], **state), random.Random(0)
    for _ in range(8):
        view = toggled(view, choose.choice(view.scene.groups))
        assert view.scene == build_view(subject_of(*INPUTS[name]), view.state).scene


def test_what_a_click_leaves_alone_is_not_made_again():
    view = view_of(EXAMPLES / "transformer_placed.launch.mlir")
    before, after = view.scene, toggled(view, view.scene.groups[-1]).scene
    for earlier, later in ((before.nodes, after.nodes), (before.edges, after.edges)):
        assert len({*map(id, earlier)} & {*map(id, later)}) > len(later) / 2
