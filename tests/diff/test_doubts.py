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


def test_a_change_that_may_be_only_syntax_names_that_cause():
    custom = function("%r = my.scale %x by 2 twice : f32")
    generic = function('%r = "my.scale"(%x) {factor = 2, times = 2} : (f32) -> f32')
    assert "custom syntax and the other generic for 1 changed op" in doubts(diff_of(custom, generic))[0]
    assert doubts(diff_of(custom, custom.replace("by 2", "by 3"))) == []


def test_the_page_is_told_too(tmp_path, upload, client):
    (path := tmp_path / "a.mlir").write_text(ELIDED)
    assert "1 constant" in client.get(f"{upload(path, path)}/changes").json["doubts"][0]
