import threading
import time
from pathlib import Path

import pytest

from dumps import after, before, function, module, names, opened
from mlir_reading import find
from passlens import examples
from passlens.diff.counts import count_changes
from passlens.ir.keys import Keys
from passlens.pipeline import open_paths
from passlens.pipeline.background import BackgroundJob, foreground
from passlens.pipeline.history.op_history import history
from passlens.pipeline.history.search import Searches
from passlens.pipeline.history.selection import follow
from passlens.pipeline.timeline import Timeline

HERE = Path(__file__).parent
PLAIN, GROWN = function("f", "t.a", "t.b"), function("f", "t.a", "t.new", "t.b")
TUNED, OTHER = GROWN.replace("t.new %1", "t.new %1 {n = 1}"), function("g", "t.a", "t.b")
PASSES = ["Grow", "Other", "Idle", "Tune", "Drop"]
STATES = [(PLAIN, GROWN), (OTHER, function("g")), (module(GROWN, function("g")),) * 2, (GROWN, TUNED), (TUNED, PLAIN)]
START, END = module(PLAIN, OTHER), module(PLAIN, function("g"))
LOGS = {
    "after": after("Start", START) + "".join(after(name, new) for name, (_, new) in zip(PASSES, STATES, strict=True)),
    "before": "".join(before(name, old) for name, (old, _) in zip(PASSES, STATES, strict=True)) + before("End", END),
    "both": "".join(before(name, old) + after(name, new) for name, (old, new) in zip(PASSES, STATES, strict=True)),
}


def linked(document, event):
    """The op that an event's link selects."""
    diff = document.comparison(event.dump, event.base)
    shown = document.module(event.dump) if diff is None else diff.before if event.key[0] == "-" else diff.after
    return shown.derived(Keys).find(event.key.removeprefix("-"))


def run_of(document, title):
    return next(run.last.index for run in document.runs.all if run.last.title == title)


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize(
    ("title", "side"), [("Grow", "after"), ("Tune", "before"), ("Tune", "after"), ("Drop", "before")]
)
def test_an_ops_history_is_the_same_from_wherever_it_is_asked(log, title, side):
    document = opened(LOGS[log])
    shown = getattr(document.comparison(run_of(document, title)), side)
    events = history(document, shown, find(shown, "t.new")).events
    assert [(event.kind, event.title) for event in events] == [
        ("created", "Grow"),
        ("changed", "Tune"),
        ("removed", "Drop"),
    ]
    assert names(linked(document, event) for event in events) == ["t.new"] * 3


def test_a_history_that_runs_out_of_time_gets_further_when_asked_again():
    document = opened(LOGS["after"])
    shown = document.module(1)
    attempts = [history(document, shown, find(shown, "t.new"), seconds=-1) for _ in range(6)]
    assert not attempts[0].complete
    assert attempts[-1].complete
    assert len(attempts[-1].events) == 3


def test_a_history_leads_to_the_pass_that_formed_the_cluster():
    document = open_paths([str(Path(examples.__file__).with_name("tf_bridge_tpu.tar.gz"))])
    events = history(document, document.module(6), find(document.module(6), "tf.MatMul")).events
    moved = next(event for event in events if event.title == "TPUClusterFormationPass")
    assert (moved.kind, linked(document, moved).parent.name) == ("moved", "tf_device.cluster")
    assert moved.detail.startswith("into tf_device.replicate ▸ tf_device.cluster")


def test_a_history_crosses_into_a_partition_and_back():
    document = open_paths([str(HERE / "graph_passes.tar.gz")])
    first, last = document.module(0), document.module(40)
    forward, backward = (history(document, one, one.derived(Keys).find("MatMul")).events for one in (first, last))
    assert forward == backward
    assert (forward[-1].kind, forward[-1].title) == ("moved", "partition")
    assert forward[-1].detail == "in job:localhost_replica:0_task:0_device:CPU:0"
    assert history(document, last, find(last, "_Send")).events[0].kind == "created"


def test_ops_are_followed_both_ways_and_not_into_a_look_alike_function():
    document = opened(LOGS["after"])
    start, tuned = document.module(0), document.module(4)
    ours, theirs = (op for op in start.operations if op.name == "t.b")
    assert follow(document, start, [ours, theirs], tuned) == [find(tuned, "t.b"), None]
    assert follow(document, tuned, [find(tuned, "t.b"), find(tuned, "t.new")], start) == [ours, None]


def test_an_op_is_followed_across_many_passes_at_once():
    document = opened("".join(after("P", function("f", *["t.x"] * n, "t.kept")) for n in range(9)))
    first, last = document.module(0), document.module(8)
    assert follow(document, first, [find(first, "t.kept")], last) == [find(last, "t.kept")]


@pytest.mark.parametrize("log", LOGS)
def test_the_timeline_counts_changes_and_the_ops_of_the_whole_module(log):
    timeline = opened(LOGS[log]).derived(Timeline)
    deadline = time.monotonic() + 30
    while not timeline.poll().finished and time.monotonic() < deadline:
        time.sleep(0.01)
    rows = {row.title: row for row in timeline.rows}
    assert timeline.poll().done == len(rows)
    assert [rows[title].ops for title in ("Idle", "Tune", "Drop")] == [8, 8, 7]
    assert rows["Grow"].ops - rows["Other"].ops == 2
    assert (rows["Grow"].counts.added, rows["Other"].counts.removed, rows["Tune"].counts.changed) == (1, 2, 1)
    assert (rows["Idle"].status, rows["Idle"].counts) == ("unchanged", None)


def test_a_search_counts_the_matches_after_each_pass():
    searches = opened(LOGS["after"]).derived(Searches)
    matches = searches.matches("t.new", lambda module: names(module.operations).count("t.new"))
    matches.job.finish()
    assert matches.counts == [0, 1, 1, 1, 1, 0]


def test_a_job_waits_for_requests_and_reports_its_failure():
    started = threading.Event()

    def steps():
        started.set()
        yield
        raise ValueError("broken")

    job = BackgroundJob(steps())
    with foreground():
        job.keep_going()
        assert not started.wait(0.1)
    assert started.wait(30)
    job.finish()
    assert job.error == "broken"


def test_a_history_and_a_selection_cross_from_a_graphdef_into_the_bridge():
    document = open_paths([str(Path(examples.__file__).with_name("tf_bridge_tpu.tar.gz"))])
    graph, imported = document.module(0), document.module(6)
    node, op = find(graph, "MatMul"), find(imported, "tf.MatMul")
    events = history(document, graph, node).events
    assert events == history(document, imported, op).events
    assert [(event.dump, event.title) for event in events[:2]] == [(0, "initial"), (2, "import to MLIR")]
    assert names(linked(document, event) for event in events[:2]) == ["MatMul", "tf.MatMul"]
    assert follow(document, graph, [node], imported) == [op]
    assert follow(document, imported, [op], graph) == [node]


def test_a_history_comes_back_out_of_the_bridge():
    node = 'node {\n  name: "a"\n  op: "Placeholder"\n}\nnode {\n  name: "b"\n  op: "Relu"\n  input: "a"\n%s}\n'
    node += "versions {}\n"
    mlir = """module {
  func.func @main() {
    tf_executor.graph {
      %a, %c = tf_executor.island wraps "tf.Placeholder"() : () -> tensor<*xf32> loc("a")
      %b, %d = tf_executor.island wraps "tf.Relu"(%a) : (tensor<*xf32>) -> tensor<*xf32> loc("b")
      tf_executor.fetch
    }
    return
  }
}
"""
    files = {
        "f.0000.main.initial.pbtxt": node % "",
        "f.0001.main.mlir_bridge_before.mlir": mlir,
        "f.0002.main.before_placer.pbtxt": node % "",
        "f.0003.main.after_placer.pbtxt": node % '  device: "/cpu:0"\n',
    }
    document = opened(files)
    for index, name in ((0, "Relu"), (1, "tf.Relu"), (3, "Relu")):
        events = history(document, document.module(index), find(document.module(index), name)).events
        assert [event.title for event in events] == ["initial", "import to MLIR", "export to GraphDef", "placer"]


def test_an_island_counts_once_although_it_implies_a_yield():
    text = (HERE.parent / "browser/islands.mlir").read_text()
    document = opened(after("Start", text) + after("Drop", text[: text.index("{\n") + 2] + "  return\n}\n"))
    diff = document.comparison(1)
    implied = [op for op in diff.removed if op.name == "tf_executor.yield" and op.name_offset < 0]
    assert implied
    assert count_changes(diff).removed == len(diff.removed) - len(implied)


def test_a_pipeline_does_not_open_on_a_tiny_helper():
    large, tiny = function("main", *["t.a"] * 60), function("init", "t.a")
    log = (
        after("Start", module(large, tiny))
        + after("Trim", function("init"))
        + after("Trim", function("main", *["t.b"] * 60))
    )
    assert opened(log).default_index == 2


def test_of_the_ops_that_replace_one_the_selection_goes_to_the_most_alike():
    lowered = function("f", "t.a", "low.unpack", "low.sort", "low.pack", "t.b")
    document = opened(after("Start", function("f", "t.a", "high.sort", "t.b")) + after("Lower", lowered))
    first, last = document.module(0), document.module(1)
    assert names(follow(document, first, [find(first, "high.sort")], last)) == ["low.sort"]


@pytest.mark.parametrize("sides", [{"before"}, {"after"}, {"before", "after"}])
def test_an_inlined_op_moves_although_its_callee_outlives_the_inlining(sides):
    callee, inlined = function("body", "t.exp", "t.sin"), function("main", "t.exp", "t.sin")
    caller = function("main", "t.call").replace("t.call %0 : f32", "call @body(%0) : (f32) -> f32")
    start, end = module(caller, callee.replace("func @", "func private @")), module(inlined)
    nested = [(side, "Canonicalizer", ir) for ir in (callee, caller, inlined) for side in (before, after)]
    dumps = [(before, "Start", start), (after, "Start", start), (before, "Inliner", start), *nested]
    dumps += [(after, "Inliner", end), (before, "End", end)]
    document = opened("".join(side(name, ir) for side, name, ir in dumps if side.__name__ in sides))
    first, last = document.module(0), document.module(len(document.dumps) - 1)
    for ir in (first, last):
        events = history(document, ir, find(ir, "t.sin")).events
        assert [(event.kind, event.title) for event in events[1:]] == [("moved", "Inliner")]
    assert names(follow(document, first, [find(first, "t.sin")], last)) == ["t.sin"]


@pytest.mark.parametrize("second", [function("g", "t.a"), function("f", "u.x").replace("f32", "i8")])
def test_the_next_chunk_of_a_split_input_is_no_change_by_the_first_pass(second):
    log = "".join(after(name, module(ir)) for ir in (PLAIN, second) for name in ("CSE", "Canonicalizer"))
    document = opened(log)
    assert [document.changed(index) for index in range(4)] == [None, False, None, False]
    events = history(document, document.module(0), find(document.module(0), "t.b")).events
    assert [event.kind for event in events] == ["present"]
