"""Bad, cut-off and extreme text."""

import gc

import pytest

from mlir_reading import FIXTURES, names, read
from passlens.plugins.mlir.reader import read_mlir
from passlens.plugins.mlir.reader.builder import MAX_DEPTH


def test_an_error_is_located_and_what_came_before_it_is_kept():
    module = read_mlir((FIXTURES / "unclosed_attributes.mlir").read_text(), "f.mlir")
    assert names(module) == ["func.func", "tf.Abs"]
    assert module.operations[1].operands == module.functions["f"].arguments
    place, excerpt, caret = module.error.describe("f.mlir").split("\n")
    assert place == "f.mlir:4:3: expected ',' or '}' in the attribute dictionary, found '%c'"
    assert excerpt[caret.index("^") :].startswith("%c")


@pytest.mark.parametrize(
    ("line", "at", "message"),
    [
        ('"x.y"() {a = "open} : () -> ()', '"open', "string is not closed"),
        ('"x.y"(%a : (i1) -> ()', ":", "expected ')'"),
        ('"x.y"() : () -> tensr<f32>', "tensr", "expected a type"),
        ('"x.y"() {a = } : () -> ()', "}", "an attribute value"),
        ('%0 "x.y"() : () -> i1', '"x.y"', "expected '='"),
        ("%0 = x.y(%a : i1", "(", "'(' is not closed"),
        ("%0 = x.y %a) : i1", ")", "closes nothing"),
        ("%0 = x.y \u201cquoted\u201d", "\u201c", "found '\u201c'"),
        ("warning: something happened", "warning", "expected an operation"),
        ("%0:999999999999 = x.y", "%0", "at most 100,000 results"),
    ],
)
def test_syntax_errors(line, at, message):
    module = read_mlir(f"func.func @f(%a: i1) {{\n%ok = arith.constant 1 : i8\n{line}\nreturn\n}}", "f.mlir")
    assert (module.error.line, module.error.column) == (3, line.index(at) + 1)
    assert message in module.error.message
    assert names(module) == ["func.func", "arith.constant"]


def test_a_cut_off_file_names_what_is_open_and_invents_no_edge():
    text = "func.func @f(%1: i8, %12: i8) {\n  x.first %1\n  x.second %12\n"
    assert "closes the func.func of line 1, but the text ends here" in read_mlir(text, "f").error.message
    assert names(read_mlir(text[:-2], "f")) == ["func.func", "x.first"]


def test_an_alias_cannot_change_its_meaning():
    module = read_mlir("#a = 1\nx.y {v = #a}\n#a = 2\nx.y {v = #a}\n", "f")
    assert (module.error.line, module.aliases["#a"]) == (3, "1")


@pytest.mark.parametrize(("opening", "closing"), [("x.y {\n", "}\n"), ('"x.y"() ({\n', "}) : () -> ()\n")])
def test_regions_nest_up_to_the_limit(opening, closing):
    assert len(list(read(opening * MAX_DEPTH + closing * MAX_DEPTH).operations[-1].ancestors())) == MAX_DEPTH - 1
    assert "nested more than 1,000 deep" in read_mlir(opening * 100_000, "f").error.message


def test_brackets_nest_without_limit():
    type = "tuple<" * 5000 + ">" * 5000
    assert read(f'%0 = "x.y"() : () -> {type}').operations[0].results[0].type == type


def test_the_garbage_collector_is_left_as_it_was():
    read_mlir("}", "f")
    assert gc.isenabled()


@pytest.mark.parametrize(
    "text",
    [
        "%v:100000 = a.b\n" * 200,
        f"!t = () -> ({'i1, ' * 9999}i1)\n" + '"a.b"() : !t\n' * 200,
        f"stablehlo.while({', '.join(f'%a{n} = %x' for n in range(2000))})" + " cond {\n}" * 200,
    ],
    ids=["counted results", "results in an alias", "arguments shared by regions"],
)
def test_a_short_module_cannot_define_millions_of_values(text):
    module = read_mlir(text, "f")
    assert "results and arguments, which is the limit" in module.error.message
    assert sum(len(op.results) for op in module.operations) < 110_000


def test_a_short_module_cannot_expand_to_gigabytes():
    text = "#a = [" + ", ".join(['"' + "x" * 1000 + '"'] * 60) + "]\n"
    text += "".join(f"a.b {{v = [#a, {n}]}}\n" for n in range(20_000))
    assert "aliases expand to more than the limit" in read_mlir(text, "f").error.message
