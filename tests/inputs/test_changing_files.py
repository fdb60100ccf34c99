"""A compiler that is run again rewrites the files that passlens has open."""

import os

import pytest

import passlens
from passlens.inputs import files


def log(op):
    dump = "// -----// IR Dump After P (p) //----- //\nfunc.func @f() {{\n  {}\n  return\n}}\n\n"
    return "".join(dump.format(f'"a.{op}{number}"() : () -> ()') for number in range(300))


@pytest.fixture(autouse=True)
def _nothing_fits_in_memory(monkeypatch):
    monkeypatch.setattr(files, "MEMORY_BYTES", 10)


@pytest.mark.parametrize("rewritten", ["", log("new")], ids=["truncated", "same size"])
def test_a_large_log_stays_as_it_was_opened(tmp_path, rewritten):
    (tmp_path / "passes.log").write_text(log("old"))
    modules = passlens.load(tmp_path / "passes.log")
    (tmp_path / "passes.log").write_text(rewritten)
    assert "a.old299" in {op.name for op in modules[-1].ir.operations}


@pytest.mark.parametrize("change", [lambda path: path.write_text(""), os.unlink])
def test_a_file_of_a_large_directory_that_changed_is_an_error(tmp_path, change):
    (tmp_path / "a.log").write_text(log("old"))
    (file,) = passlens.inputs.gather(str(tmp_path))
    change(tmp_path / "a.log")
    for read in lambda: file.data, lambda: file.read(5, 9):
        with pytest.raises(passlens.PasslensError, match=r"a\.log: changed while"):
            read()


@pytest.mark.parametrize(("mode", "is_read"), [("a", True), ("w", False)])
def test_a_log_may_grow_but_not_start_anew_while_it_is_copied(tmp_path, monkeypatch, mode, is_read):
    path, blocks_of = tmp_path / "passes.log", files.blocks_of
    path.write_text("old " * 10)

    def interrupted(stream):
        yield from blocks_of(stream)
        with path.open(mode) as compiler:
            compiler.write("new " * 20)

    monkeypatch.setattr(files, "blocks_of", interrupted)
    if is_read:
        assert passlens.inputs.gather(str(path))[0].data[:] == b"old " * 10
    else:
        with pytest.raises(passlens.PasslensError, match="changed while"):
            passlens.inputs.gather(str(path))
