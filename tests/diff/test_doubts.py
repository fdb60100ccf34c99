"""What a comparison cannot tell, it says."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from comparing import diff_of, function
from passlens.cli.main import cli
from passlens.diff.summary import doubts

TESTS = Path(__file__).parents[1]
ELIDED = function("%w = arith.constant dense_resource<__elided__> : tensor<99xf32>\n%r = arith.addf %x, %y : f32")
HLO = "HloModule m\nENTRY e {\n  ROOT w = f32[99] constant({...})\n}\n"
SAVED = 'meta_graphs { graph_def { node { name: "v" op: "VarHandleOp" } } saver_def { restore_op_name: "r" } }'


def report(path, *options):
    result = CliRunner().invoke(cli, ["diff", str(path), str(path), *options])
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize(
    ("text", "what"), [(ELIDED, "1 constant"), (HLO, "1 constant"), (SAVED, "the values of variables")]
)
def test_what_the_file_leaves_out_is_not_called_equal_in_silence(tmp_path, text, what):
    (path := tmp_path / "model").write_text(text)
    assert what in report(path)
    assert what in report(path, "--markdown")
    assert what in json.loads(report(path, "--json"))["doubts"][0]["message"]


def test_a_model_with_all_its_weights_is_not_in_doubt():
    whole = TESTS / "onnx" / "convnet.onnx"
    assert report(whole) == report(TESTS / "tflite" / "net_int8.tflite") == "No differences.\n"


CUSTOM = function('%r = my.scale "up" %y into %x by 2 twice : f32')
GENERIC = function('%r = "my.scale"(%x, %y) {factor = 2, mode = 7, name = "up"} : (f32, f32) -> f32')


def test_what_may_be_only_syntax_is_neither_a_change_nor_equal(tmp_path):
    (tmp_path / "a").write_text(CUSTOM)
    (tmp_path / "b").write_text(GENERIC)
    result = CliRunner().invoke(cli, ["diff", str(tmp_path / "a"), str(tmp_path / "b")])
    assert (result.exit_code, "Not compared in full: 1 op" in result.stdout) == (2, True)
    assert not diff_of(CUSTOM, GENERIC).differs


@pytest.mark.parametrize(
    ("old", "new"), [("factor = 2", "factor = 3"), ('"up"', '"down"'), ("%x, %y)", "%x, %x)"), ("mode", "my.tag")]
)
def test_what_two_syntaxes_contradict_each_other_in_is_a_change(old, new):
    diff = diff_of(CUSTOM, GENERIC.replace(old, new))
    assert (diff.differs, doubts(diff)) == (True, [])


def test_the_page_is_told_too(tmp_path, upload, client):
    (path := tmp_path / "a.mlir").write_text(ELIDED)
    assert "1 constant" in client.get(f"{upload(path, path)}/changes").json["doubts"][0]
