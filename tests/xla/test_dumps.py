import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dumps import graph, opened
from passlens import examples
from passlens.analysis.collectives import Collectives
from passlens.panels.model import FACTS, Shown
from passlens.pipeline import open_paths
from passlens.pipeline.capture import plan_capture
from passlens.pipeline.history.op_history import history
from passlens.scene.state import ViewState
from passlens.scene.subject import choose_subject
from passlens.search.index import find
from passlens.workbench.bookmarks import bookmark
from passlens.workbench.passes import trend
from passlens.workbench.resolving import view_of


@pytest.fixture(scope="module")
def train():
    return open_paths([str(Path(examples.__file__).with_name("jax_sharded_train.tar.xz"))])


def hlo(*opcodes):
    body = "".join(f"  n{at + 1} = f32[] {opcode}(n{at})\n" for at, opcode in enumerate(opcodes))
    return f"HloModule m\nENTRY e {{\n  n0 = f32[] parameter(0)\n{body}}}\n"


def steps(*dumps, module="module_0000.f", first=0):
    return {f"{module}.{at:04}.{name}.txt": hlo(*ops) for at, (name, *ops) in enumerate(dumps, first)}


def test_a_stream_runs_from_stablehlo_through_shardy_to_the_final_hlo(train):
    assert {dump.stream for dump in train.dumps} == {"jit_train_step"}
    titles = [
        "StableHLO from JAX",
        "HLO before optimizations",
        "Shardy: propagation",
        "shardy-xla",
        "fusion",
        "Final HLO",
    ]
    assert [dump.title for dump in train.dumps if dump.title in titles] == titles


def test_a_collective_has_its_axis_its_pass_and_its_reason(train):
    final = train.module(len(train.dumps) - 1)
    gather = final.derived(Collectives).all[0]
    assert (gather.exchange.kind, gather.exchange.among, gather.runs) == ("all-gather", "model (4 devices)", 3)
    events = history(train, final, gather.op, 60).events
    assert next(train.dumps[one.dump].pass_name for one in events if one.op == "all-gather") == "spmd-partitioning"
    (why,) = (fact for fact in FACTS["hlo"](Shown(train, final, None), gather.op) if fact.term == "Why")
    assert (why.text, why.note) == ("tanh needs its input resharded", "from data × – × model to data × – × –")


def test_a_line_finds_its_ops_in_each_format(train):
    first, last = (train.module(index) for index in (0, len(train.dumps) - 1))
    assert {"stablehlo.tanh", "stablehlo.dot_general"} <= {op.name for op in find(first, "train.py:18")}
    assert {"tanh", "dot", "all-gather"} <= {op.name for op in find(last, "train.py:18")}
    assert find(last, "train.py:1") == []


def test_a_change_at_a_pipelines_start_is_the_work_of_the_pass_that_runs_it():
    document = opened(
        steps(
            ("outer.after_pipeline-start.before_a",),
            ("idle.after_pipeline-start.before_dce",),
            ("outer.after_a.before_b", "sine"),
            ("cleanup.after_pipeline-start.before_dce", "sine", "tanh", "abs"),
            ("cleanup.after_dce.before_pipeline-end", "sine", "tanh"),
            ("outer.after_split.before_pipeline-end", "sine", "tanh"),
            ("late.after_pipeline-start.before_x", "tanh"),
        )
    )
    assert [(dump.pass_name, dump.within) for dump in document.dumps] == [
        (None, ("outer",)),
        ("pipeline-start", ("outer", "idle")),
        ("a", ("outer",)),
        ("split", ("outer",)),
        ("dce", ("outer", "cleanup")),
        ("split", ("outer",)),
        (None, ("late",)),
    ]


def test_passes_that_left_no_dump_are_not_credited_to_the_next():
    files = steps(("p.after_a.before_b", "sine"), ("p.after_b.before_c", "tanh"))
    files |= steps(("p.after_z.before_pipeline-end", "abs"), first=9)
    document = opened({"module_0000.f.before_optimizations.txt": hlo(), **files})
    assert [dump.title for dump in document.dumps[1:]] == ["passes up to a", "b", "passes up to z"]


def test_each_module_is_a_stream_and_the_largest_comes_first():
    names = ["module_0000.jit_add", "module_0002.step__XlaMustCompile_true_.7", "module_0005.jit_add"]
    files = {
        f"{name}.{stage}_optimizations.txt": hlo(*["sine"] * (9 if "step" in name else 1))
        for name in names
        for stage in ("sm_8.0_gpu_after", "before")
    }
    assert [(dump.stream, dump.title) for dump in opened(files).dumps] == [
        (stream, title)
        for stream in ("step", "jit_add #0", "jit_add #5")
        for title in ("HLO before optimizations", "Final HLO")
    ]


@pytest.mark.parametrize("script", ["", "os.environ['XLA_FLAGS'] = '--own=1'"], ids=["inherited", "set by the script"])
def test_capture_adds_to_the_users_flags(tmp_path, script):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    given = os.environ | {"XLA_FLAGS": "--own=1", "PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-c", f"import os\n{script}\nprint(os.getenv('XLA_FLAGS'))"]
    plan = plan_capture(command, given, Path("my dumps"))
    output = subprocess.run(plan.command, env=plan.environment, capture_output=True, text=True, check=True)
    flags = '--own=1 --xla_dump_to="my dumps" --xla_dump_hlo_pass_re=.* --xla_dump_hlo_as_text'
    assert (output.stdout.splitlines(), output.stderr) == (["theirs", flags], "")


def test_the_final_hlo_opens_first(train):
    assert train.dumps[train.default_index].title == "Final HLO"


def test_dumps_on_stdout_are_a_pipeline_too():
    files = {"module_0000.f.before_optimizations.txt": hlo(), **steps(("my passes.after_a.before_b", "sine"))}
    files["module_0000.f.cpu_after_optimizations-live-range.txt"] = "n0: 0-1\n"
    document = opened("hello\n" + "".join(f"*** Begin {n} ***\n{text}\n*** End {n} ***\n" for n, text in files.items()))
    assert [(dump.stream, dump.pass_name) for dump in document.dumps] == [("f", None), ("f", "a")]
    assert (document.changed(1), document.module(1).error, document.dumps[1].diagnostics) == (True, None, "")


def test_a_module_is_found_in_a_bug_report(train):
    text = train.dumps[-1].content.text()
    document = opened(f"It is slow:\n```\n>>> print(compiled.as_text())\n{text}```\nWhy?\n")
    (dump,) = document.dumps
    assert (dump.content.text(), dump.first_line, document.module(0).error) == (text.rstrip(), 4, None)


def test_what_xla_writes_beside_its_dumps_is_not_unread_ir():
    files = {f"module_0000.f.kernel{n}.ir-no-opt.ll": "; ModuleID = 'kernel'" for n in range(3)}
    document = opened(steps(("p.after_a.before_b",), ("p.after_b.before_c", "sine")) | files)
    assert (len(document.skipped), document.unread) == (3, [])


def test_a_node_of_a_compiled_tensorflow_function_is_followed_into_its_hlo():
    function = """library { function { signature { name: "__inference_f_7" input_arg { name: "x" type: DT_FLOAT } }
        node_def { name: "first" op: "Sin" input: "x" }
        node_def { name: "second" op: "Softplus" input: "first:y:0" } } }
    """
    compiled = """HloModule m
        ENTRY a_inference_f_7__.3 { x.1 = f32[] parameter(0)
          a.2 = f32[] sine(x.1), metadata={op_name="first"}
          b.3 = f32[] exponential(a.2), metadata={op_name="second"}
          c.4 = f32[] log-plus-one(b.3), metadata={op_name="second"}
        }"""
    document = opened(
        {
            "__inference_main_9.0000.main.initial.pbtxt": graph("call=PartitionedCall") + function,
            "module_0000.a_inference_f_7__.3.before_optimizations.txt": compiled,
        }
    )
    nodes, instructions = document.module(0), document.module(1)
    (softplus,), (sine,) = find(nodes, "op:Softplus"), find(instructions, "op:sine")
    assert history(document, nodes, softplus).events[-1].detail.startswith("by log-plus-one, exponential")
    assert [event.op for event in history(document, instructions, sine).events] == ["Sin", "sine"]


def test_a_line_is_not_gone_where_a_dump_has_no_locations(train):
    while not (found := trend(train, "train.py:18"))["progress"].finished:
        time.sleep(0.05)
    counts = {one["title"]: one["count"] for one in found["passes"]}
    assert counts["Shardy: propagation"] is None
    assert counts["Final HLO"] > 0
    assert 0 not in counts.values()


def test_shardys_input_is_not_credited_with_the_passes_before_it(train):
    assert [train.changed(dump.index) for dump in train.dumps if dump.title == "Shardy: input module"] == [None]


def test_what_came_of_an_op_is_shown_alone_around_the_fusion_that_holds_it(train):
    first, last = (choose_subject(train, ViewState(index, index)) for index in (0, len(train.dumps) - 1))
    (tanh,) = find(first.module, "op:tanh")
    state = ViewState(last.dump, last.dump, focus="lineage", lineage=bookmark(train, first, 0, tanh))
    view = view_of(train, state)
    assert not view.state.fn.startswith("fused")
    assert {"all-gather", "tanh"} <= {node.label.title for node in view.scene.elements}


def test_of_two_dots_with_one_origin_an_all_gather_serves_the_one_with_its_shape():
    origin, split = 'metadata={op_name="grad"}', "sharding={devices=[2,1]0,1}"
    before = f"""HloModule m, num_partitions=2
        ENTRY e {{ x = f32[8,6] parameter(0), {split}
          w = f32[6,4] parameter(1), {split}
          v = f32[6,4] parameter(2), sharding={{replicated}}
          a = f32[8,4] dot(x, w), {split}, {origin}
          b = f32[8,4] dot(x, v), {split}, {origin}
        }}"""
    after = f"""HloModule m, num_partitions=2
        ENTRY e_spmd {{ w = f32[3,4] parameter(0), {split}
          g = f32[6,4] all-gather(w), dimensions={{0}}, replica_groups={{{{0,1}}}}, {origin}
        }}"""
    names = "module_0000.f.before_optimizations.txt", "module_0000.f.0000.p.after_spmd-partitioning.before_end.txt"
    document = opened(dict(zip(names, (before, after), strict=True)))
    (gather,) = find(document.module(1), "op:all-gather")
    facts = [fact for fact in FACTS["hlo"](Shown(document, document.module(1), None), gather) if "Why" in fact.term]
    assert [(fact.term, fact.note) for fact in facts] == [("Why", "takes [2 × –] and [2 × –]; gives [2 × –]")]
