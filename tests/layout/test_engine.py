import os
import time

import pytest

from passlens.layout import dot
from passlens.layout.engine import ENGINE, LayoutError, Problem
from passlens.output.drawing import draw
from scenes import layers, view_of

BROKEN = {
    "failed": (os._exit, 1),
    "time limit": (time.sleep, 60),
    "wrong answer": (bytes, 10_000),
}


@pytest.mark.parametrize("group", ["structure", "device"])
@pytest.mark.parametrize("fault", BROKEN)
def test_when_graphviz_fails_a_simpler_layout_has_everything_and_says_so(fault, group, monkeypatch):
    call = ENGINE.pool.call
    monkeypatch.setattr(ENGINE.pool, "call", lambda seconds, *_: call(seconds, *BROKEN[fault]))
    monkeypatch.setattr(dot, "SECONDS_PER_VIEW", 0.3 if fault == "time limit" else 60)
    dot._ANSWERS.clear()
    scene = view_of(layers(4).replace("GPU:2", "GPU:0"), group=group).scene
    drawing = draw(scene)
    assert fault in drawing.notes[-1]
    assert (set(drawing.layout.rects), set(drawing.layout.routes)) == (
        set(scene.by_id),
        {edge.id for edge in scene.edges},
    )


def test_graphviz_goes_on_after_a_failure():
    with pytest.raises(LayoutError):
        ENGINE.run(Problem({"phase": 1}, 2, [(0, 1)], "no such attribute"), 60)
    assert ENGINE.run(Problem({"phase": 1}, 3, [(0, 1, 5, 1), (1, 2)], "rank"), 60) == [0, 5, 6]


def test_users_text_never_reaches_graphviz(monkeypatch):
    sent = []
    run = ENGINE.run
    monkeypatch.setattr(ENGINE, "run", lambda problem, seconds: sent.append(repr(problem)) or run(problem, seconds))
    dot._ANSWERS.clear()
    draw(view_of(layers(4, locations=True), group="scope").scene)
    assert sent
    assert not any(word in source for source in sent for word in ("MatMul", "layer", "GPU"))
