import json
import random
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import honesty
from passlens import examples
from passlens.cli.inspect import inspect_command
from passlens.cli.render import render_command
from passlens.output.drawing import draw
from scenes import changed, function, layers, op, toggled, view_of
from true_flow import TrueFlow

TESTS = Path(__file__).parents[1]
COMPUTING = ("MatMul", "Tanh", "Neg", "Exp", "Relu", "Sum", "Square", "RealDiv")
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
TFG = """tfg.graph #tf_type.version<producer = 1, min_consumer = 1> {
  %a, %ctl = A : () -> (tensor<i32>)
  %b, %ctl_0 = B : () -> (tensor<i32>)
  %r, %ctl_1 = Case(%a, %a, %b) {branches = [#tf_type.func<@arm, {}>]}
    : (tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>)
  %s, %ctl_2 = S(%r) : (tensor<i32>) -> (tensor<i32>)
}
tfg.graph #tf_type.version<producer = 1, min_consumer = 1> {
  %c, %ctl = C : () -> (tensor<i32>)
}
tfg.func @arm(%x: tensor<i32>, %y: tensor<i32>) -> (tensor<i32>) {
  %n, %ctl = Neg(%y) : (tensor<i32>) -> (tensor<i32>)
  return(%n) : tensor<i32>
}"""
INPUTS = {
    "tfg": (TFG,),
    **{path.name: (path,) for folder in (EXAMPLES, TESTS / "scene") for path in sorted(folder.glob("*.mlir"))},
    "v1": (TESTS / "graphdef" / "v1_nested_loops.pb",),
    "case": (TESTS / "graphdef" / "v2_case.pbtxt",),
    "upstream": (TESTS / "mlir" / "upstream.mlir",),
    "cut off": (TESTS / "mlir" / "unclosed_attributes.mlir",),
    "coarsening": (TESTS / "diff" / "v1_nested_loops.executor.mlir", TESTS / "diff" / "v1_nested_loops.coarsened.mlir"),
    "import": (TESTS / "graphdef" / "v2_case.pbtxt", TESTS / "diff" / "v2_case.executor.mlir"),
    "empty region": (function("tf_device.replicate([%x, %x] as %y: tensor<8xf32>) {n = 2 : i32} {", "}"),),
    "fetch that lost its operand": (function(FETCH), function(FETCH.replace(" %done : !tf_executor.control", ""))),
    "chain": (layers(3),),
    "large": (layers(150),),
    "large diff": (layers(150), layers(150, odd=[3, 90])),
    "tangle": (tangle(0),),
}


@pytest.mark.parametrize("group", ["structure", "device", "scope"])
@pytest.mark.parametrize("name", INPUTS)
def test_every_op_and_edge_is_drawn_or_counted(name, group):
    scene, choose = view_of(*INPUTS[name], group=group), random.Random(name)
    for _ in range(3):
        honesty.check(scene)
        if groups := scene.scene.groups:
            scene = toggled(scene, choose.choice(groups))


@pytest.mark.parametrize("group", ["structure", "device", "scope"])
def test_the_neighbourhood_of_every_op_is_drawn_or_counted(group):
    scene = view_of(EXAMPLES / "v1_nested_loops.coarsened.mlir", group=group)
    for key in dict.fromkeys(element.op for element in scene.scene.elements if element.op):
        honesty.check(changed(scene, focus="near", of=key))


def test_a_branch_with_its_only_arm_closed_still_gives_its_result():
    view = view_of(TFG)
    honesty.check(toggled(view, next(group for group in view.scene.groups if group.kind == "branch")))


def test_the_files_that_the_commands_write_agree(tmp_path):
    path = str(EXAMPLES / "v1_nested_loops.coarsened.mlir")
    for name in ("view.svg", "view.json"):
        assert CliRunner().invoke(render_command, [path, "-o", str(tmp_path / name)]).exit_code == 0
    ops = json.loads(CliRunner().invoke(inspect_command, [path, "--json"]).stdout)["ops"]
    description = json.loads((tmp_path / "view.json").read_text())
    honesty.check_files((tmp_path / "view.svg").read_text(), description, {"after": TrueFlow(ops)})


def spoilings(scene):
    """Each way to add, drop or redirect one edge or one op, as the scene's changed fields."""
    edges, elements = scene.edges, scene.elements
    nodes = [node for node in scene.nodes if node.kind == "op" and node.op_name.endswith(COMPUTING)]
    joined = {(edge.source, edge.target) for edge in edges}
    for edge in (edge for edge in edges if edge.kind == "data" and edge.target in {node.id for node in nodes}):
        rest = tuple(other for other in edges if other is not edge)
        stranger = next(
            one.id for one in reversed(nodes) if one.id != edge.target and (one.id, edge.target) not in joined
        )
        yield "drop edge", {"edges": rest}
        yield "add edge", {"edges": (*edges, edge._replace(id="e0", source=stranger))}
        yield "redirect edge", {"edges": (*rest, edge._replace(source=stranger))}
        yield "reverse edge", {"edges": (*rest, edge._replace(source=edge.target, target=edge.source))}
    pins = {node.id for node in scene.nodes if node.kind == "pin"}
    for edge in (edge for edge in edges if edge.kind == "data" and pins & {edge.source, edge.target}):
        rest = tuple(other for other in edges if other is not edge)
        yield "drop a pin's edge", {"edges": rest}
        if edge.target in pins and (
            stranger := next((one for one in nodes if (one.id, edge.target) not in joined), None)
        ):
            yield "add a pin's edge", {"edges": (*edges, edge._replace(id="e0", source=stranger.id))}
    for node in (node for node in scene.nodes if node.badges):
        yield "drop badge", {"elements": tuple(replace(one, badges=()) if one is node else one for one in elements)}
    for node, other in pairwise(nodes):
        rest = tuple(one for one in elements if one is not node)
        kept = tuple(edge for edge in edges if node.id not in (edge.source, edge.target))
        copy = replace(node, id="n0", badges=())
        hiding = tuple(replace(one, ops=one.ops + node.ops) if one is other else one for one in rest)
        swap = {
            node.id: replace(other, id=node.id, parent=node.parent),
            other.id: replace(node, id=other.id, parent=other.parent),
        }
        yield "drop op", {"elements": rest, "edges": kept}
        yield "hide op", {"elements": hiding, "edges": kept}
        yield "disown op", {"elements": rest, "edges": kept, "undrawn": (*scene.undrawn, *node.ops)}
        yield "double op", {"elements": (*elements, copy)}
        yield "add op", {"elements": (*elements, replace(copy, op="0.0", ops=("0.0",)))}
        yield "swap ops", {"elements": tuple(swap.get(one.id, one) for one in elements)}


@pytest.mark.parametrize("name", ["chain", "v1", "coarsening", "v2_nested_loops.executor.mlir"])
def test_the_check_fails_when_an_edge_or_an_op_is_added_dropped_or_redirected(name):
    view = view_of(*INPUTS[name])
    honesty.check(view)
    by_fault = {}
    for fault, fields in spoilings(view.scene):
        by_fault.setdefault(fault, []).append(replace(view.scene, **fields))
    assert len(by_fault) == 13
    for fault, scenes in by_fault.items():
        for scene in random.Random(fault).sample(scenes, min(2, len(scenes))):
            print(fault)
            with pytest.raises(AssertionError):
                honesty.check(SimpleNamespace(scene=scene, subject=view.subject))


@pytest.mark.parametrize("fault", ["drop", "misroute", "add", "move"])
def test_the_check_fails_when_the_svg_differs_from_its_description(fault):
    view = view_of(layers(2))
    drawing, flows = draw(view.scene), honesty.true_flows(view.subject)
    svg, description = drawing.svg(), json.loads(json.dumps(drawing.json()))
    honesty.check_files(svg, description, flows)
    line = re.search(r'<g id="\w+" class="edge.*?</g>', svg, re.DOTALL)[0]
    spoilt = {
        "drop": svg.replace(line, ""),
        "misroute": svg.replace(line, line.replace('class="head" d="M', 'class="head" d="M9')),
        "add": svg.replace(line, line + line.replace('id="', 'id="another')),
        "move": svg.replace('" transform="translate(', '" transform="translate(1', 1),
    }[fault]
    with pytest.raises(AssertionError):
        honesty.check_files(spoilt, description, flows)
