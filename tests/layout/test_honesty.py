import random
from pathlib import Path

import pytest

import honesty
from passlens import examples
from passlens.output.drawing import draw
from scenes import changed, function, layers, op, scene_of, toggled

TESTS = Path(__file__).parents[1]
EXAMPLES = Path(examples.__file__).parent


def tangle(seed):
    """Ops that use any earlier op, on devices that take turns: long edges, hubs and tangled boxes."""
    choose = random.Random(seed)
    values, lines = ["%x"], []
    for number in range(90):
        operands = choose.choices(values, k=choose.randrange(3)) + ["%x"] * (number % 3 == 0)
        lines.append(op(f"%v{number}", "tf.Op", *operands, attributes=f'device = "/gpu:{choose.randrange(3)}"'))
        values.append(f"%v{number}")
    return function(*lines, result=values[-1])


FETCH = """tf_executor.graph {
  %v, %done = tf_executor.island wraps "tf.Const"() : () -> tensor<f32>
  tf_executor.fetch %done : !tf_executor.control
}"""
INPUTS = {
    **{path.name: (path,) for folder in (EXAMPLES, TESTS / "scene") for path in sorted(folder.glob("*.mlir"))},
    "v1": (TESTS / "graphdef" / "v1_nested_loops.pb",),
    "case": (TESTS / "graphdef" / "v2_case.pbtxt",),
    "upstream": (TESTS / "mlir" / "upstream.mlir",),
    "cut off": (TESTS / "mlir" / "unclosed_attributes.mlir",),
    "coarsening": (TESTS / "diff" / "v1_nested_loops.executor.mlir", TESTS / "diff" / "v1_nested_loops.coarsened.mlir"),
    "import": (TESTS / "graphdef" / "v2_case.pbtxt", TESTS / "diff" / "v2_case.executor.mlir"),
    "empty region": (function("tf_device.replicate([%x, %x] as %y: tensor<8xf32>) {n = 2 : i32} {", "}"),),
    "fetch that lost its operand": (function(FETCH), function(FETCH.replace(" %done : !tf_executor.control", ""))),
    "large": (layers(150),),
    "large diff": (layers(150), layers(150, odd=[3, 90])),
    "tangle": (tangle(0),),
}


@pytest.mark.parametrize("group", ["structure", "device", "scope"])
@pytest.mark.parametrize("name", INPUTS)
def test_every_op_and_edge_is_drawn_or_counted(name, group):
    scene, choose = scene_of(*INPUTS[name], group=group), random.Random(name)
    for _ in range(3):
        honesty.check(draw(scene))
        if groups := [element for element in scene.elements if element.branch.is_group]:
            scene = toggled(scene, choose.choice(groups))


@pytest.mark.parametrize("group", ["structure", "device", "scope"])
def test_the_neighbourhood_of_every_op_is_drawn_or_counted(group):
    scene = scene_of(EXAMPLES / "v1_nested_loops.coarsened.mlir", group=group)
    for key in [element.key for element in scene.elements if element.key]:
        honesty.check(draw(changed(scene, focus="near", of=key)))


@pytest.mark.parametrize("lose", ["edge", "node", "route"])
def test_the_check_notices_a_loss(lose):
    scene = scene_of(layers(3))
    drawing = draw(scene)
    {"edge": scene.edges, "node": scene.elements}[lose].pop() if lose != "route" else drawing.layout.routes.popitem()
    with pytest.raises(AssertionError):
        honesty.check(drawing)


def test_a_hub_is_named_on_its_users_instead_of_being_routed():
    drawing = draw(scene_of(function(*(op(f"%v{number}", "tf.Neg", "%x") for number in range(40)))))
    texts = [stub.text for card in drawing.layout.cards.values() for _, stub in card.stubs]
    assert sorted(texts) == ["from %x"] * 41 + ["to 41 nodes"]
