import sys

import pytest

from passlens.layout import dot, solving
from passlens.layout.engine import ENGINE, Engine, LayoutError
from passlens.output.drawing import draw
from scenes import layers, scene_of

BROKEN = {
    "failed": "import sys; sys.stdin.readline()",
    "time limit": "import time; time.sleep(60)",
    "lost": """import sys\nfor _ in sys.stdin: print('{"bb": "0,0,1,1", "objects": []}', flush=True)""",
}


@pytest.mark.parametrize("group", ["structure", "device"])
@pytest.mark.parametrize("fault", BROKEN)
def test_when_graphviz_fails_a_simpler_layout_has_everything_and_says_so(fault, group, monkeypatch):
    engine = Engine([sys.executable, "-c", BROKEN[fault]])
    monkeypatch.setattr(dot, "ENGINE", engine)
    monkeypatch.setattr(solving, "SECONDS_PER_VIEW", 0.3 if fault == "time limit" else 60)
    solving._remembered.cache_clear()
    scene = scene_of(layers(4).replace("GPU:2", "GPU:0"), group=group)
    drawing = draw(scene)
    engine.close()
    assert fault in drawing.notes[-1]
    assert (set(drawing.layout.rects), set(drawing.layout.routes)) == (set(scene.elements), set(scene.edges))


def test_a_worker_that_died_is_replaced():
    with pytest.raises(LayoutError):
        ENGINE.run("this is not DOT", 60)
    assert b'"pos"' in ENGINE.run("digraph { a -> b }", 60)


def test_users_text_never_reaches_graphviz(monkeypatch):
    sent = []
    run = ENGINE.run
    monkeypatch.setattr(ENGINE, "run", lambda source, seconds: sent.append(source) or run(source, seconds))
    solving._remembered.cache_clear()
    draw(scene_of(layers(4, locations=True), group="scope"))
    assert sent
    assert not any(word in source for source in sent for word in ("MatMul", "layer", "GPU"))
