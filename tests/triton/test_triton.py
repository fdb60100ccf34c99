"""`mm.ttir` and `mm.ttgir` are what Triton 3.9 dumps for a small matrix product."""

import shutil
from pathlib import Path

import pytest

from mlir_reading import find, read
from passlens.ir.types import parse_type
from passlens.pipeline import open_paths
from passlens.pipeline.capture import plan_capture
from passlens.plugins.triton.layouts import node_line

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def kernel():
    return read((HERE / "mm.ttgir").read_text())


def test_every_result_has_its_type(kernel):
    assert all(value.type for op in kernel.operations for value in op.results)
    shorts = [parse_type(find(kernel, name).results[0].type).short for name in ("tt.addptr", "tt.load", "tt.dot")]
    assert shorts == ["*f16[32×1]", "f16[32×32]", "f32[32×32]"]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("tt.dot", "#mma"),
        ("tt.make_range", "slice 1 of #blocked"),
        ("ttg.local_alloc", "#shared"),
        ("ttg.local_load", "operand 0 of #mma"),
        ("ttg.convert_layout", "#mma → #blocked"),
        ("tt.store", None),
    ],
)
def test_nodes_show_layouts_as_the_text_names_them(kernel, name, line):
    assert node_line(kernel, find(kernel, name)) == line


def test_each_compiled_kernel_is_a_stream_of_stages(tmp_path):
    for folder in ("B7", "A3"):
        (tmp_path / folder).mkdir()
        for stage in ("ttgir", "ttir"):
            shutil.copy(HERE / f"mm.{stage}", tmp_path / folder)
        (tmp_path / folder / "mm.ptx").write_text(".version 8.7\n")
        (tmp_path / folder / "mm.cubin").write_bytes(b"\x7fELF\2\1\1")
    document = open_paths([str(tmp_path)])
    assert document.unread == []
    assert [(dump.stream, dump.title) for dump in document.dumps] == [
        (f"{folder}: mm", stage) for folder in ("A3", "B7") for stage in ("ttir", "ttgir")
    ]


def test_capture_turns_dumping_on_and_keeps_a_filter(tmp_path):
    environment = plan_capture(["python", "a.py"], {"MLIR_ENABLE_DUMP": "mm"}, tmp_path).environment
    assert (environment["TRITON_KERNEL_DUMP"], environment["MLIR_ENABLE_DUMP"]) == ("1", "mm")
    assert Path(environment["TRITON_DUMP_DIR"]).parent == tmp_path
