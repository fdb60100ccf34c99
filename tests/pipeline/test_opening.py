import zlib
from pathlib import Path

import pytest

from dumps import after, function, graph, module, names, opened, verdicts
from passlens.errors import InputError, LimitError, NotFoundError
from passlens.pipeline import dump, open_paths

ONE = module(function("main", "math.exp"))
OPS = ["builtin.module", "func.func", "math.exp", "func.return"]
SAVED_MODEL = Path(__file__).parents[1] / "graphdef" / "scale_model.pb"


@pytest.mark.parametrize("text", [ONE, graph("a", "b")], ids=["mlir", "graphdef"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(text, encoding):
    clean, saved = (opened(one, "model.txt").module(0) for one in (text, text.replace("\n", "\r\n").encode(encoding)))
    assert saved.error is None
    assert [(op.name, saved.position(op)) for op in saved.operations] == [
        (op.name, clean.position(op)) for op in clean.operations
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"// nothing\n", "only comments"),
        (ONE.encode("utf-16-le"), "UTF-16 text with no byte-order mark"),
        (
            b"in.mlir:2:3: error: unknown op\n  %0 = a.b %1\n  ^\n",
            "holds no IR.*\nIt starts: in.mlir:2:3.*\nThis error",
        ),
        (b"server.port = 80\n", "holds no IR"),
    ],
)
def test_what_cannot_be_read_is_named(data, cause):
    with pytest.raises(InputError, match=f"^x.mlir: .*{cause}"):
        opened(data, "x.mlir")


def test_a_module_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(dump, "MAX_MODULE_BYTES", len(ONE) + 10)
    assert len(opened(after("A", ONE) * 3).dumps) == 3
    with pytest.raises(LimitError, match="holds a module of more than"):
        opened(ONE * 2)


def test_chunks_are_named_for_their_functions_and_the_first_with_ir_opens():
    text = f"// RUN: opt\n// -----\n{function('f')}{function('g')}// -----\n// CHECK: func @no\n{function('h')}"
    document = opened(text)
    assert (document.kind, document.default_index) == ("chunks", 1)
    assert [one.title for one in document.dumps] == ["line 1 (empty)", "@f, @g", "@h"]
    assert document.comparison(2) is None
    with pytest.raises(NotFoundError, match="no dump 3"):
        document.module(3)


@pytest.mark.parametrize(
    "text",
    [
        after("CSE", function("f")) + function("g"),
        function("f") + after("CSE", function("g")),
        f"// CHECK: // -----// IR Dump After CSE (cse) //----- //\n{function('f')}{function('g')}",
    ],
)
def test_a_header_among_a_files_comments_hides_no_function(text):
    assert list(opened(text).module(0).functions) == ["f", "g"]


@pytest.mark.parametrize("margin", ["", "2025-01-01T10:00:00.1Z "])
def test_a_graph_is_found_among_other_text(margin):
    text = "".join(margin + line for line in f"$ mlir-opt in.mlir\n{ONE}done\n".splitlines(keepends=True))
    found = opened(text).module(0)
    assert names(found.operations) == OPS
    assert "lines 2 to 7" in found.warnings[0].message


def test_two_graphs_are_a_pair_and_more_a_sequence_in_natural_order(tmp_path):
    texts = {"10.mlir": module(function("main", "math.sin")), "9.mlir": f"// again\n{ONE}", "1.mlir": ONE}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    paths = [str(tmp_path / name) for name in texts]
    pair, sequence = open_paths(paths[:2]), open_paths(paths)
    assert (pair.kind, pair.title, names(pair.comparison(1).added)) == ("pair", "10.mlir → 9.mlir", ["math.exp"])
    assert [one.title for one in sequence.dumps] == ["1.mlir", "9.mlir", "10.mlir"]
    assert verdicts(sequence) == [None, False, True]


def test_before_sorts_ahead_of_after():
    assert [one.title for one in opened({"after.mlir": ONE, "before.mlir": ONE}).dumps] == ["before.mlir", "after.mlir"]


def test_a_saved_model_directory_is_one_graph():
    document = opened({"saved_model.pb": SAVED_MODEL.read_bytes(), "fingerprint.pb": b"\x08\x01"})
    assert document.kind == "graph"
    assert document.module(0).signatures
    assert [name for name, _ in document.skipped] == ["fingerprint.pb"]


def test_files_that_are_passed_over_are_listed_but_not_quoted():
    document = opened({"a.mlir": ONE, "notes": "password hunter2"})
    assert document.skipped == [("notes", "holds no IR or pass dump that passlens reads")]


def test_a_directory_with_nothing_to_read_names_what_it_holds():
    with pytest.raises(InputError, match=r"none of its 2 files.*\n  m.txt: is LLVM IR"):
        opened({"a": "words", "m.txt": "; ModuleID = m"})


@pytest.mark.parametrize("text", [graph("a", "b"), after("One", ONE) + after("Two", ONE)])
def test_a_cut_off_gzip_file_is_read_as_far_as_it_goes_and_is_partial_even_if_it_looks_whole(tmp_path, text):
    packer = zlib.compressobj(wbits=31)
    (tmp_path / "cut.gz").write_bytes(packer.compress(text.encode()) + packer.flush(zlib.Z_SYNC_FLUSH))
    document, whole = open_paths([str(tmp_path / "cut.gz")]), opened(text)
    *earlier, last = (document.module(dump.index) for dump in document.dumps)
    assert names(last.operations) == names(whole.module(len(earlier)).operations)
    assert "cut.gz (cut off)" in last.error.describe(last.file_name)
    assert not any(one.error for one in earlier)


def test_functions_quoted_together_in_a_bug_report_are_one_module():
    quoted = function("f", "t.a") + "\n// The callee.\n" + function("g", "t.b")
    document = opened(f"This crashes:\n```mlir\n{quoted}```\nand this does not:\n```\n{function('h', 't.c')}```\n")
    assert [list(document.module(dump.index).functions) for dump in document.dumps] == [["f", "g"], ["h"]]
    assert document.module(0).position(document.module(0).functions["g"].op)[0] == 9
