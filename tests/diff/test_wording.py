from pathlib import Path

import pytest

from comparing import changes, diff_of, edit, function
from passlens.diff.comparing.fields import changed_fields
from passlens.diff.comparing.text import aligned_rows, differing_words
from passlens.diff.counts import count_changes
from passlens.diff.summary import summarize

HERE = Path(__file__).parent


def marked(diff):
    """The words that are marked on each side of each changed row."""
    found = []
    for row in aligned_rows(diff):
        if row.status == "changed":
            texts = [
                module.source.text.split("\n")[line - 1]
                for module, line in ((diff.before, row.before_line), (diff.after, row.after_line))
            ]
            spans = differing_words(diff, row, *texts)
            found.append([[text[start:end] for start, end in side] for text, side in zip(texts, spans, strict=True)])
    return found


@pytest.mark.parametrize(
    ("op", "old", "new"),
    [
        ("arith.cmpf olt, %x, %y : f32", "olt", "ogt"),
        ("stablehlo.compare LT, %x, %y, FLOAT : (f32, f32) -> i1", "LT", "GE"),
        ("stablehlo.transpose %x, dims = [0, 1] : (f32) -> f32", "[0, 1]", "[1, 0]"),
        ('"t.a"() <{m = 1 : i32}> {n = 7, o = [1]} : () -> f32', "7", "8"),
        ("arith.addf %x, %y fastmath<fast> : f32", "fastmath<fast>", "fastmath<nnan>"),
    ],
)
def test_a_changed_attribute_is_given_in_the_words_of_the_file(op, old, new):
    diff = edit(function(f"%r = {op}"), old, new)
    (changed,) = diff.changes
    assert [(field.old, field.new) for field in changed_fields(diff, changed)] == [(old, new)]
    assert summarize(diff)[0].text.endswith(f": {old} → {new}")


def test_swapped_operands_are_marked_and_renamed_ones_are_not():
    before = function('%a = math.exp %x : f32\n%r = arith.subf %a, %y : f32 loc("a"("f.py":1:1))')
    after = function('%0 = math.exp %x : f32\n%r = arith.subf %y, %0 : f32 loc("b"("f.py":2:1))')
    assert marked(diff_of(before, after)) == [[["%a", "%y"], ["%y", "%0"]]]


def test_the_new_type_of_an_operand_is_marked_on_its_user():
    text = function('%a = "t.a"(%x) : (f32) -> tensor<?xf32>\n%r = "t.b"(%a) : (tensor<?xf32>) -> f32')
    assert [new for _, new in marked(edit(text, "?x", "4x"))] == [["4xf32"], ["4xf32"]]


def test_a_new_block_label_is_an_added_row():
    after = function("cf.br ^bb1\n^bb1:\n%r = math.exp %x : f32")
    rows = aligned_rows(diff_of(function("%r = math.exp %x : f32"), after))
    assert [row.after_line for row in rows if row.status == "added"] == [2, 3]


def test_the_lines_of_a_summary_add_up_to_its_counts():
    before, after = ((HERE / f"v1_nested_loops.{name}.mlir").read_text() for name in ("executor", "coarsened"))
    diff = diff_of(before, after.replace('"tf.Less"', '"tf.Greater"').replace("tensor<i32>", "tensor<i64>"))
    lines, total = summarize(diff), count_changes(diff)
    assert min(total.added, total.removed, total.changed) > 0
    assert {name: sum(getattr(line.counts, name) for line in lines) for name in vars(total)} == vars(total)


def test_distinct_attributes_are_told_by_who_shares_them_and_not_by_number():
    def text(*numbers):
        return function(
            "\n".join(f'%r{n or ""} = "t.op{n}"() {{id = distinct[{k}]<>}} : () -> f32' for n, k in enumerate(numbers))
        )

    assert changes(diff_of(text(0, 1, 0), text(5, 2, 5))) == []
    assert changes(diff_of(text(0, 1, 0), text(5, 2, 2))) == [("t.op2", "attributes")]


def test_the_counters_of_a_tracing_process_are_no_difference():
    def text(name, capture):
        body = function("%r = math.exp %x : f32", name)
        return body.replace("%y: f32", f'%y: f32 {{tf._user_specified_name = "{capture}"}}')

    assert changes(diff_of(text("__inference_f_13", 17), text("__inference_f_93", 97))) == []
    assert changes(diff_of(text("while_body_7_grad_20", 1), text("while_body_31_grad_44", 1))) == []
    assert changes(diff_of(text("__inference_f_13", 17), text("__inference_g_13", 17))) == [("func.func", "attributes")]
    assert changes(diff_of(text("layer_1", "w"), text("layer_2", "w"))) == [("func.func", "attributes")]
