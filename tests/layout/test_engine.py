import os
import time

import pytest

from passlens.layout import dot
from passlens.layout.engine import ENGINE, LayoutError
from passlens.output.drawing import draw
from scenes import layers, view_of

BROKEN = {
    "failed": (os._exit, 1),
    "time limit": (time.sleep, 60),
    "lost": (bytes, b'{"bb": "0,0,1,1", "objects": []}'),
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
        ENGINE.run("this is not DOT", 60)
    assert b'"pos"' in ENGINE.run("digraph { a -> b }", 60)


def test_users_text_never_reaches_graphviz(monkeypatch):
    sent = []
    run = ENGINE.run
    monkeypatch.setattr(ENGINE, "run", lambda source, seconds: sent.append(source) or run(source, seconds))
    dot._ANSWERS.clear()
    draw(view_of(layers(4, locations=True), group="scope").scene)
    assert sent
    assert not any(word in source for source in sent for word in ("MatMul", "layer", "GPU"))
