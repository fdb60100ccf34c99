import gzip
import pickle
from pathlib import Path

import pytest

from dumps import after, before, function, graph, module, opened
from passlens.inputs import gather
from passlens.pipeline import open_paths

HERE = Path(__file__).parent
EXP, SIN = module(function("f", "math.exp")), module(function("f", "math.sin"))
LOCATED = """#loc1 = loc("a":1:1)
module {
  "a.b"() : () -> () loc(#loc2)
} loc(#loc)
#loc = loc("a":0:0)
#loc2 = loc(#loc1)
"""


@pytest.mark.parametrize("ir", [SIN, function("f", "math.sin"), LOCATED], ids=["module", "function", "locations"])
def test_a_log_that_is_cut_at_any_byte_says_so(ir):
    start = after("A", EXP)
    log = start + after("B", ir)
    unnoticed = [end for end in range(len(start) + 1, len(log.rstrip())) if not opened(log[:end]).warnings]
    assert [log[end - 20 : end] for end in unnoticed] == []
    assert opened(log).warnings == opened(log.rstrip()).warnings == []


def test_the_warning_names_the_pass_and_no_folder():
    document = opened(after("A", EXP) + after("B", SIN)[:-20], "/home/me/passes.log")
    assert document.warnings == ["passes.log is cut off at B (dump 1, line 9). Any passes after that are missing."]


def test_a_compiler_that_was_killed_leaves_a_pass_without_its_after_dump():
    assert "ends while B runs" in opened(before("A", EXP) + after("A", EXP) + before("B", EXP)).warnings[0]
    log = before("A", EXP) + after("A", SIN) + before("B", SIN)
    assert "ends while B runs" in opened(log).warnings[0]
    assert opened(before("Idle", EXP) + log).warnings == []


def test_a_graph_on_stderr_may_be_cut_off_ahead_of_the_line_that_names_it():
    log = graph("a") + "I0000 00:00:1.5 7 dump_graph.cc:245] Dumped Graph to (stderr)\n"
    assert opened(log + graph("a", "b")[:40]).warnings
    assert not opened(log + log + "done\n").warnings


@pytest.mark.parametrize("archive", ["graph_passes", "converter", "mlp.tree"])
@pytest.mark.parametrize("keep", [0, 3, 0.5, -3])
def test_one_cut_off_dump_in_a_folder_is_found_and_keeps_its_place(archive, keep):
    files = {file.name: file.data for file in gather(str(HERE / f"{archive}.tar.gz"))}
    whole = opened(files)
    name = whole.dumps[5].file
    files[name] = files[name].rstrip()[: int(len(files[name]) * keep) if 0 < keep < 1 else keep]
    document = opened(files)
    assert whole.warnings == []
    assert [dump.file for dump in document.dumps if not dump.content.complete] == [name]
    assert [dump.file for dump in document.dumps] == [dump.file for dump in whole.dumps]
    assert document.changed(5) is None


def test_a_tensorflow_dump_that_is_cut_between_two_nodes_is_found():
    files = {"f.0000.main.initial.pbtxt": graph("a", "b"), "f.0001.main.after_x.pbtxt": graph("a").split("versions")[0]}
    assert [dump.content.complete for dump in opened(files).dumps] == [True, False]


def test_a_cut_off_gzip_file_in_a_folder_is_read_as_far_as_it_goes(tmp_path):
    text = module(*(function(f"f{n}", "math.exp") for n in range(3000))).encode()
    (tmp_path / "1.mlir.gz").write_bytes(gzip.compress(text))
    (tmp_path / "2.mlir.gz").write_bytes(gzip.compress(text)[:4000])
    assert open_paths([str(tmp_path)]).warnings[0].startswith("2.mlir.gz is cut off")


@pytest.mark.parametrize("name", ["failed.log", "graph_passes.tar.gz", "../graphdef/scale_model.pb"])
def test_dumps_can_be_pickled(name):
    dumps = open_paths([str(HERE / name)]).dumps
    assert len(pickle.loads(pickle.dumps(dumps))[-1].read().operations) == len(dumps[-1].read().operations)


HLO = """HloModule m, entry_computation_layout={(f32[4]{0})->f32[4]{0}}
f {
  a = f32[] parameter(0)
}
ENTRY e {
  x = f32[4]{0} parameter(0)
  ROOT y = f32[4]{0} map(x), to_apply=f
}
"""


def test_hlo_that_is_cut_between_two_computations_says_so():
    assert "ends before the ENTRY" in opened(HLO.partition("ENTRY")[0], "m.hlo").module(0).error.message
    assert opened(HLO.replace("ENTRY ", ""), "m.hlo").module(0).error is None


def test_an_xla_module_with_no_final_hlo_says_so():
    def warnings(*names):
        return opened({f"module_000{name}.txt": HLO for name in names}).warnings

    start, step = "0.f.before_optimizations", "0.f.0000.p.after_dce.before_cse"
    assert warnings(start, step)[0].startswith("The dumps of f end at passes up to dce (dump 1)")
    assert warnings(start, "1.g.before_optimizations", "1.g.cpu_after_optimizations")
    assert not warnings(start, step, "0.f.cpu_after_optimizations")
    assert not warnings(start, "1.g.before_optimizations")
