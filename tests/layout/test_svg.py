from xml.etree import ElementTree

import pytest

from passlens.output.drawing import draw
from passlens.scene.model import Edge, Group, Label, Node, Scene

MARKUP = "<b>\"&'"


@pytest.mark.parametrize("field", ["tooltip", "tag", "mark"])
@pytest.mark.parametrize("in_file", [False, True])
def test_the_texts_of_an_edge_stay_text(field, in_file):
    box = Group(id="box", key="box", kind="while", is_open=True, label=Label("loop"))
    nodes = Node(id="outer", label=Label("outer")), Node(id="inner", parent="box", label=Label("inner"))
    edge = Edge(id="edge", source="outer", target="box")._replace(**{field: MARKUP})
    drawing = draw(Scene(elements=(box, *nodes), edges=(edge,)))
    svg = ElementTree.fromstring(drawing.svg() if in_file else drawing.for_page()["svg"])
    drawn = svg.find(".//*[@id='edge']")
    assert MARKUP in (drawn.get("data-tip"), *drawn.itertext())
