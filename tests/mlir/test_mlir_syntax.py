"""The syntax that all dialects share."""

import tracemalloc

import pytest

import passlens
from mlir_reading import FIXTURES, content, find, fixture, names, read
from passlens.ir.model import INLINE
from passlens.plugins.mlir.reader import read_mlir, split_chunks


def test_generic_op_keeps_its_span_location_and_both_kinds_of_attribute():
    line = '%a, %b:2 = "x.y"() <{p = 1 : i32}> {"odd key" = "}", flag} : () -> (i1, i2, !x.t<(a) -> b>) loc("f":1:2)'
    module = read_mlir(f"// note\n  {line}\n", "f.mlir", first_line=10)
    [op] = module.operations
    assert module.source.text[op.start : op.end] == line
    assert module.position(op) == (11, 14)
    assert op.location == '"f":1:2'
    assert op.attributes == {"p": "1 : i32", "odd key": '"}"', "flag": "unit"}
    assert [(v.name, v.type) for v in op.results] == [("%a", "i1"), ("%b#0", "i2"), ("%b#1", "!x.t<(a) -> b>")]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("3", "3 : i64"),
        ("0.5:f32", "5.000000e-01 : f32"),
        ("0.123456789 : f64", "0.123456789 : f64"),
        ("dense<[ [2,2], [2,2] ]>:tensor<2 x 2 x i8>", "dense<2> : tensor<2x2xi8>"),
        ("dense<[2,22]> : tensor<2xi8>", "dense<[2, 22]> : tensor<2xi8>"),
        ("array<i32:1,2>", "array<i32: 1, 2>"),
        ('{a=[1,\n // b\n 2],c="x  ,y"}', '{a = [1, 2], c = "x  ,y"}'),
        ("affine_set<(d0) : (d0 - 1 >= 0, d0 <= 4)>", "affine_set<(d0) : (d0 - 1 >= 0, d0 <= 4)>"),
        ("!quant.uniform<i8<-127:127>:f32, 0.5 : -3>", "!quant.uniform<i8<-127:127>:f32, 5.000000e-01:-3>"),
    ],
)
def test_values_are_spelled_as_mlir_prints_them(written, printed):
    assert read(f'"x.y"() {{v = {written}}} : () -> ()').operations[0].attributes["v"] == printed


def test_aliases_are_expanded_in_types_and_attributes():
    module = read("""
        !e = f32
        !t = tensor<2x!e>
        #map = affine_map<(d0) -> (d0)>
        #trait = {maps = [#map]}
        !signature = (!t) -> !e
        %0 = x.make #trait : !t loc(#here)
        %1 = "x.use"(%0) : !signature
        #here = loc("a/b")
    """)
    make, use = module.operations
    assert make.attributes == {"maps": "[affine_map<(d0) -> (d0)>]"}
    assert (make.results[0].type, use.results[0].type) == ("tensor<2xf32>", "f32")
    assert module.resolve(make.location) == '"a/b"'


def test_aliases_that_double_at_each_step_stay_small():
    steps = "\n".join(f"#a{n + 1} = [#a{n}, #a{n}]" for n in range(80))
    module = read(f'#a0 = 1\n{steps}\n"x.y"() {{v = #a80}} : () -> ()')
    assert len(module.operations[0].attributes["v"]) < 200_000


def test_symbol_references_are_found_outside_strings_only():
    op = read('"x.y"() {f = #tf_type.func<@g, {}>, all = [@a::@"b c"], _class = ["loc:@v"]} : () -> ()').operations[0]
    assert op.symbols == [("f", "g"), ("all", "a::b c")]


def test_resources_and_a_reproducer_may_stand_above_or_below():
    module = read("""
        {-# external_resources: { mlir_reproducer: { pipeline: "any(cse)", verify_each: true } } #-}
        %0 = arith.constant dense_resource<w> : tensor<1xi8>
        {-# dialect_resources: { builtin: { w: "0x0100000007" } } #-}
    """)
    assert module.operations[0].attributes["value"] == "dense_resource<w> : tensor<1xi8>"
    assert module.metadata == {
        "external_resources.mlir_reproducer.pipeline": '"any(cse)"',
        "external_resources.mlir_reproducer.verify_each": "true",
        "dialect_resources.builtin.w": '"0x0100000007"',
    }


@pytest.mark.parametrize(
    "template",
    [
        '%0 = "tf.Const"() <{{value = {}}}> {{device = "d"}} : () -> tensor<9xi8>',
        '%0 = stablehlo.constant {{device = "d"}} {}',
        '#w = {}\n%0 = "tf.Const"() {{value = #w, device = "d"}} : () -> tensor<9xi8>',
    ],
)
@pytest.mark.parametrize(
    "elements", ['"0x' + "AB" * 1_000_000 + '"', "[" + "1, 2, " * 300_000 + "3]"], ids=["hex", "list"]
)
def test_a_huge_constant_is_copied_only_when_asked_for(template, elements):
    value = f"dense<{elements}> : tensor<9xi8>"
    text = template.format(value)
    read(text)  # The first read also loads its dialect's tables.
    tracemalloc.start()
    attributes = read(text).operations[0].attributes
    looked_at = "value" in attributes, sorted(attributes), attributes.get("device")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert looked_at == (True, ["device", "value"], '"d"')
    assert peak < len(text) / 4
    assert attributes["value"] == value


def test_graph_regions_allow_forward_references_and_cycles():
    module = fixture("use_before_definition")
    _, add, source, delay = module.operations
    assert [value.owner for value in add.operands] == [source, delay]
    assert delay.operands == add.results
    assert not module.inputs


def test_a_name_is_not_visible_outside_its_region():
    module = read("""
        x.outer {
          x.early %v
          x.inner { %v = x.hidden }
          %v = x.meant
        }
    """)
    assert find(module, "x.early").operands[0].owner.name == "x.meant"


def test_pasted_ops_get_their_undefined_values_as_inputs():
    module = read("""
        ^bb3(%given: i8):
        %1 = tf_executor.island(%ctl) wraps "tf.A"(%7#1, %given) : (tensor<f32>, i8) -> ()
        tf_executor.fetch %7#1, %ctl : tensor<f32>, !tf_executor.control
    """)
    assert {v.name: (v.type, v.control) for v in module.inputs} == {
        "%given": ("i8", False),
        "%ctl": ("!tf_executor.control", True),
        "%7#1": ("tensor<f32>", False),
    }
    assert find(module, "tf.A").operands[0] is find(module, "tf_executor.fetch").operands[0]
    assert not module.warnings


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("x.use %nowhere", "%nowhere is not defined"),
        ("%a = x.one\n%a = x.two", "%a is defined again"),
        ("cf.br ^gone", "there is no block ^gone"),
        ('%a:2 = "x.y"() : () -> i1', "1 result types, but 2 results"),
        ('"x.y"() : (i1) -> ()', "0 operands, but 1 operand types"),
    ],
)
def test_invalid_ir_that_can_still_be_drawn_gives_a_warning(body, warning):
    [found] = read(f"func.func @f() {{\n{body}\n}}").warnings
    assert warning in found.message


def test_warnings_past_the_first_hundred_are_counted():
    assert read("%a = x.y\n" * 131).warnings[-1].message == "and 30 more warnings"


def test_older_spellings():
    module = read("""
        func @f(%r: tensor<!tf.resource>) -> i32 {
          %0 = constant 1 : i32
          %1 = call @g(%0) : (i32) -> i32
          br ^end
        ^end:
          return %1 : i32
        }
    """)
    assert names(module) == ["func.func", "std.constant", "func.call", "std.br", "func.return"]
    assert module.functions["f"].arguments[0].type == "tensor<!tf.resource>"


@pytest.mark.parametrize("name", ["tensorflow", "upstream", "upstream.generic", "stablehlo"])
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("\n", "  // %x = a.b { (\n"),
        lambda text: text.replace(" ", "\xa0").replace("inner\xa0fn", "inner fn"),
        lambda text: text.replace(" ", "\n").replace("inner\nfn", "inner fn"),
    ],
    ids=["crlf", "one line", "comments", "no-break spaces", "a token a line"],
)
def test_layout_changes_nothing(name, retype):
    text = (
        (FIXTURES / f"{name}.mlir").read_text().replace("  // pred: ^bb0", "").replace("  // 2 preds: ^bb0, ^bb1", "")
    )
    assert content(read(retype(text))) == content(read(text))


def test_ops_written_alike_keep_their_own_operands_and_locations():
    module = read("""
        %a = x.f %p, %q {note = "%r"} : i1 loc("one")
        %b = x.f %q, %a {note = "%s"} : i1 loc("two")
        %c = x.f %b, %p {note = "%r"} : i1
            extra(%a)
        %d = x.f %c, %c {note = "%r"} : i1
        %e = x.g %a : i1
        %f = x.g %b : i1
            extra(%a)
    """)
    assert [[value.name for value in op.operands] for op in module.operations] == [
        ["%p", "%q"], ["%q", "%a"], ["%b", "%p", "%a"], ["%c", "%c"], ["%a"], ["%b", "%a"]
    ]  # fmt: skip
    assert [op.attributes["note"] for op in module.operations[:2]] == ['"%r"', '"%s"']
    assert [op.location for op in module.operations[:3]] == ['"one"', '"two"', None]
    assert "extra" in module.operations[-1].attributes[INLINE]


def test_chunks_keep_their_place_and_first_line():
    text = 'a.b\n// -----\n  // -----  \nc.d "// -----"\n// ------------\ne.f // -----\n// -----'
    assert split_chunks(text) == [
        ("a.b\n", 1),
        ("", 3),
        ('c.d "// -----"\n// ------------\ne.f // -----\n', 4),
        ("", 8),
    ]


@pytest.mark.parametrize("value", ["#t<a//b>", "#t.url<[http://a/b], c // d>", "!t<x<a//b>>"])
@pytest.mark.parametrize("op", ['"t.a"() {{k = {}}} : () -> () // c', "t.a {{k = {}}} // c"])
def test_slashes_in_a_dialects_attribute_are_no_comment(op, value):
    assert read(op.format(value)).operations[0].attributes == {"k": value}


def test_a_comment_may_end_a_line_of_a_dialects_attribute():
    assert read("t.a {k = #t<a, // first (\n b>}").operations[0].attributes == {"k": "#t<a, b>"}


@pytest.mark.parametrize("text", ['"t.a"() <{k = 1}> {k = 2} : () -> ()', "t.a <{k = 1}> {k = 2}"])
def test_a_property_and_an_attribute_may_share_a_name(text):
    assert read(text).operations[0].attributes == {"k": "1 : i64", "k (attribute)": "2 : i64"}


@pytest.mark.parametrize("print_", ["locations.pretty", "locations.pretty_local"])
def test_pretty_debug_information_reads_as_the_usual_kind(print_):
    """The three fixtures are what mlir-opt prints for one module."""

    def locations(module):
        blocks = [block for op in module.operations for region in op.regions for block in region.blocks]
        located = [*module.operations, *(value for block in blocks for value in block.arguments)]
        return [module.resolve(one.location or "") for one in located]

    usual, pretty = fixture("locations"), fixture(print_)
    assert content(pretty) == content(usual)
    assert locations(pretty) == locations(usual)
    assert "[unknown]" in pretty.source.text


def test_a_log_with_pretty_debug_information_holds_whole_dumps(tmp_path):
    dump = (FIXTURES / "locations.pretty.mlir").read_text()
    (tmp_path / "log").write_text("".join(f"// -----// IR Dump After {name} //----- //\n{dump}\n" for name in "AB"))
    for module in passlens.load(tmp_path / "log"):
        assert (module.error, module.warnings) == (None, [])
        assert dict(module.ir.aliases) == dict(fixture("locations.pretty").aliases)
