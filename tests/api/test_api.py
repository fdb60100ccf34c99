import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

import passlens
from mlir_reading import FIXTURES

TENSORFLOW = FIXTURES / "tensorflow.mlir"
DOCS = Path(__file__).parents[2] / "docs" / "python.md"


def node(graph, op):
    return next(key for key, name in graph.nodes(data="op") if name == op)


def inputs(graph, op):
    edges = graph.in_edges(node(graph, op), data="kind")
    return sorted((graph.nodes[source]["op"] or graph.nodes[source]["name"], kind) for source, _, kind in edges)


@pytest.fixture
def count():
    return passlens.load(TENSORFLOW)[0].functions["count"]


def test_edges_run_from_real_producer_to_real_consumer(count):
    graph = count.graph()
    assert isinstance(graph, nx.MultiDiGraph)
    assert inputs(graph, "tf_executor.LoopCond") == [("tf.Less", "data")]
    assert inputs(graph, "tf_executor.island") == [("tf.Less", "control"), ("tf_executor.Switch", "control")]
    assert inputs(graph, "tf_executor.Enter") == [("%start", "data")]
    assert inputs(graph, "func.return") == [("tf_executor.Exit", "data")]
    assert inputs(graph, "tf_executor.graph") == [("tf_executor.ControlTrigger", "control")]
    assert "tf_executor.yield" not in dict(graph.nodes(data="op")).values()


def test_as_written_has_every_op_and_every_use(count):
    graph = count.graph(as_written=True)
    ops = list(count.module.ir.functions["count"].walk())
    assert len(graph) == len(ops) + 1
    assert graph.number_of_edges() == sum(len(op.operands) for op in ops)
    assert inputs(graph, "tf_executor.LoopCond") == [("tf_executor.island", "data")]


def test_nodes_know_their_placement_and_control_flow(count):
    graph = count.graph()
    assert graph.nodes[node(graph, "tf.Less")] == {
        "kind": "op",
        "op": "tf.Less",
        "name": "loop/less",
        "line": 8,
        "column": 45,
        "parent": node(graph, "tf_executor.graph"),
        "types": ("tensor<i1>",),
        "attributes": {"device": '"/gpu:0"'},
        "device": "/gpu:0",
        "placement": ("/device:GPU:0",),
        "control_flow": ("while:loop",),
        "calls": (),
        "origin": (),
        "shards": None,
    }


def test_the_documented_attributes_are_the_real_ones(count):
    graph = count.graph()
    rows = [line for line in DOCS.read_text().split("## Graphs")[1].split("\n## ")[0].splitlines() if line[:3] == "| `"]
    documented = {name.strip(" `") for row in rows for name in row.split("|")[1].split(",")}
    [of_nodes] = {frozenset(facts) for _, facts in graph.nodes(data=True)}
    [of_edges] = {frozenset(facts) for _, _, facts in graph.edges(data=True)}
    assert documented == of_nodes | of_edges


def test_a_graphdef_has_node_names_as_keys(tmp_path):
    path = tmp_path / "graph.pbtxt"
    path.write_text("""
        node { name: "a" op: "Split" device: "/cpu:0" }
        node { name: "b" op: "Add" device: "/gpu:0" input: "a:1" input: "a:1" input: "^gone" }
    """)
    graph = passlens.load(str(path))[0].entry.graph()
    assert [(edge["result"], edge["operand"], edge["crossing"]) for edge in graph["a"]["b"].values()] == [
        (1, 0, True),
        (1, 1, True),
    ]
    assert sorted(kind for _, kind in graph.nodes(data="kind")) == ["input", "op", "op"]


def test_each_chunk_is_a_module_and_a_broken_one_says_so(tmp_path):
    path = tmp_path / "chunks.mlir"
    path.write_text("func.func @a() {\n  return\n}\n// -----\n// -----\nfunc.func @b() {\n  x.y\n")
    whole, empty, broken = passlens.load(path)
    assert (whole.error, list(whole.functions)) == (None, ["a"])
    assert empty._repr_svg_() is None
    assert f"{path}:7:" in broken.error
    assert broken.entry.graph().graph["partial"]


def test_a_path_with_no_ir_is_an_error(tmp_path):
    with pytest.raises(passlens.PasslensError, match="absent"):
        passlens.load(tmp_path / "absent")


def test_modules_and_functions_draw_themselves(count):
    def text(svg):
        return " ".join(ElementTree.fromstring(svg).itertext())

    assert "AddV2" in text(count._repr_svg_())
    assert "PartitionedCall" in text(count.module.functions["spread"].svg(color="kind"))
    assert count.module._repr_svg_() == count.module.entry.svg()
    with pytest.raises(passlens.PasslensError, match="color must be one of"):
        count.svg(color="plaid")


def test_importing_the_package_imports_nothing_heavy():
    script = "import passlens, sys; sys.exit('passlens.api' in sys.modules or 'networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
