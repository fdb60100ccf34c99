import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from dumps import after, function, module, names, verdicts
from passlens.cli.extract import extract_command
from passlens.errors import PasslensError
from passlens.pipeline import open_paths

HERE = Path(__file__).parent
F, G, G2 = function("f", "a.x"), function("g", "b.x"), function("g", "b.y")


def extract(*arguments):
    return CliRunner().invoke(extract_command, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def log(tmp_path):
    text = after("M", module(F, G)) + after("Idle", F) + "x.py:1:1: warning: slow\n" + after("../B", G2)
    (tmp_path / "log").write_text("".join(f"12:00:01 {line}\n" for line in text.replace("../b", "b").splitlines()))
    return tmp_path / "log"


def test_one_dump_goes_to_stdout_without_what_the_log_put_around_it(log):
    assert extract(log, "--dump", 1) == F
    assert extract(log, "--dump", -1, "--whole") == module(F, G2)


def test_all_dumps_become_files_that_open_as_the_same_sequence(log, tmp_path):
    extract(log, "--whole", "-o", tmp_path / "out")
    written = sorted(file.name for file in (tmp_path / "out").iterdir())
    assert written == ["0000-after-M.mlir", "0001-after-Idle-f.mlir", "0002-after-B-g.mlir"]
    assert verdicts(open_paths([str(tmp_path / "out")])) == [None, False, True]
    extract(log, "--changed", "-o", tmp_path / "changed")
    assert len(list((tmp_path / "changed").iterdir())) == 2


def test_each_stream_gets_a_folder(tmp_path):
    extract(HERE / "graph_passes.tar.gz", "-o", tmp_path)
    original = open_paths([str(HERE / "graph_passes.tar.gz")])
    [last] = tmp_path.glob(f"*/{len(original.dumps) - 1:04}-*.pbtxt")
    assert len(list(tmp_path.iterdir())) == len({dump.stream for dump in original.dumps})
    assert names(open_paths([str(last)]).module(0).operations) == names(original.dumps[-1].read().operations)


@pytest.mark.parametrize("arguments", [["-o", "."], ["--dump", 0, "-o", "log"], []])
def test_nothing_is_overwritten_and_many_dumps_need_a_directory(log, arguments, monkeypatch):
    monkeypatch.chdir(log.parent)
    before = log.read_bytes()
    with pytest.raises(PasslensError):
        extract(log, *arguments)
    assert ([*log.parent.iterdir()], log.read_bytes()) == ([log], before)


def test_a_full_disk_leaves_no_part_of_a_dump(log, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    extract(log, "--dump", 0)  # Python must not write its own caches under the limit.
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(PasslensError, match="cannot be written"):
            extract(log, "--dump", 0, "-o", tmp_path / "out.mlir")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [log]


def test_a_name_that_ends_in_a_slash_is_a_directory(log, tmp_path):
    extract(log, "--dump", 0, "-o", f"{tmp_path}/new/")
    assert [file.name for file in (tmp_path / "new").iterdir()] == ["0000-after-M.mlir"]


def test_a_nested_module_that_was_printed_alone_gets_its_full_name_back(tmp_path):
    inner = module(function("f", "a.x"))
    whole = module(f"hal.executable @e {{\n{textwrap.indent(f'builtin.{inner}', '  ')}}}\n", function("main"))
    (path := tmp_path / "log").write_text(after("A", whole) + after("B", inner.replace("a.x", "a.y")))
    written = CliRunner().invoke(extract_command, [str(path), "--dump", "1", "--whole"]).stdout
    assert written == whole.replace("a.x", "a.y")
