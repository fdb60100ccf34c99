import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passlens
from hlo_reading import inputs, named, read
from passlens.analysis.bindings import Bindings
from passlens.analysis.calls import Calls
from passlens.analysis.kinds import kind_of, title_of
from passlens.analysis.names import Names
from passlens.analysis.origins import Origins
from passlens.analysis.tuples import Tuples
from passlens.ir.types import parse_type
from passlens.plugins.xla.hlo.parser import read_hlo

LONG = r"""HloModule jit_f, is_scheduled=true, entry_computation_layout={(f32[4,8]{1,0})->f32[4]{0}}

FileNames
1 "/home/m\303\251/train.py"

FunctionNames
1 "<module>"
2 "step"

FileLocations
1 {file_name_id=1 function_name_id=1 line=40 end_line=40 column=0 end_column=9}
2 {file_name_id=1 function_name_id=2 line=24 end_line=24 column=8 end_column=9}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}

%max.1 (a: f32[], b: f32[]) -> f32[] {
  %a = f32[] parameter(0)
  %b = f32[] parameter(1)
  ROOT %m = f32[] maximum(f32[] %a, f32[] %b)
}

%fused (p: f32[4,8]) -> f32[4,8] {
  %p = f32[4,8]{1,0} parameter(0)
  %t = f32[4,8]{1,0} tanh(%p)
  %c = f32[4,8]{1,0} bitcast(%t)
  ROOT %d = f32[4,8]{1,0} dot(%c, %p), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}

ENTRY %main.2 (x: f32[4,8]) -> f32[4] {
  %x = f32[4,8]{0,1:T(8,128)} parameter(0), metadata={op_name="params[\'w\']"}
  %zero = f32[] constant(-inf)
  %f = f32[4,8]{1,0} fusion(%x), kind=kLoop, calls=%fused, backend_config={"a":{"b":[{"c":["}"]}]}}
  ROOT %r = f32[4]{0} reduce(%f, /*index=1*/%zero), dimensions={1}, to_apply=%max.1, control-predecessors={%x, %zero}, metadata={op_name="jit(f)/pool/max" stack_frame_id=2}
}
"""  # noqa: E501

LOOP = """
body {
  p = (s32[], f32[4], f32[4]) parameter(0)
  next = s32[] add(p#0, s32[] constant(1))
  h = f32[4] get-tuple-element(p), index=1
  ROOT t = (s32[], f32[4], f32[4]) tuple(next, f32[4] multiply(h, p#2), p#2)
}
test { q = (s32[], f32[4], f32[4]) parameter(0) ROOT go = pred[] compare(q#0, q#0), direction=LT }
top {
  w = f32[4] parameter(1)
  i = s32[] parameter(0)
  start = (s32[], f32[4], f32[4]) tuple(i, w, w)
  loop = (s32[], f32[4], f32[4]) while(start), condition=test, body=body
  out = f32[4] get-tuple-element(loop), index=1
}
"""


def test_the_long_form():
    module = read(LONG)
    reduce, fusion = named(module, "r"), named(module, "f")
    assert (list(module.functions), module.derived(Calls).entry.name) == (["max.1", "fused", "main.2"], "main.2")
    assert inputs(reduce) == ["f", "zero", "^x", "^zero"]
    assert dict(reduce.attributes) == {"dimensions": "{1}", "to_apply": "%max.1"}
    assert fusion.attributes["backend_config"] == '{"a":{"b":[{"c":["}"]}]}}'
    assert named(module, "zero").attributes["value"] == "-inf"
    assert module.position(reduce) == (35, 23)
    assert inputs(module.operations[-1]) == ["r"]
    assert module.ordered and not module.warnings


@pytest.mark.parametrize("excess", [0, 1])
def test_stack_frames_with_and_without_the_printers_excess(excess):
    text = LONG.replace("frame_id=1}", f"frame_id={excess}}}").replace(
        "parent_frame_id=2", f"parent_frame_id={excess + 1}"
    )
    module = read(text)
    stack = module.derived(Origins).of(named(module, "r"))
    assert stack == (("/home/mé/train.py", 24, 8, "step"), ("/home/mé/train.py", 40, 0, "<module>"))


def test_names_and_the_older_source_lines_come_from_metadata():
    module = read(LONG)
    assert module.derived(Names).scoped(named(module, "r")) == "jit(f)/pool/max"
    assert module.derived(Names).of_argument(named(module, "x").results[0]) == "params['w']"
    module = read('a = f32[] parameter(0), metadata={op_name="f/g(h)/(x/dot:y/add)", source_file="a.py" source_line=3}')
    parts = module.derived(Origins).parts(named(module, "a"))
    assert parts == (("f/g(h)/x/dot", (("a.py", 3, 0, None),)), ("f/g(h)/y/add", ()))


def test_a_fusion_and_a_reduction_say_what_they_do():
    module = read(LONG)
    assert (title_of(named(module, "f")), kind_of(named(module, "f"))) == ("dot, tanh", "matrix or convolution")
    assert title_of(named(module, "r")) == "reduce maximum"


def test_shapes_are_types_and_only_an_unusual_layout_is_kept():
    assert (
        parse_type("s32[4,8]{1,0}").short,
        parse_type("s32[4,8]{1,0}").element,
        parse_type("s32[4,8]{1,0}").layout,
    ) == ("s32[4×8]", "i32", "")
    assert parse_type("f32[4,8]{0,1:T(8,128)}").layout == "{0,1:T(8,128)}"
    assert parse_type("(bf16[2,3], (c64[], token[]), pred[4])").bytes == 12 + 8 + 4
    assert parse_type("f8e4m3fn[<=4,?]").shape == (None, None)


def test_short_forms_nest_instructions_and_leave_out_shapes_and_elements():
    module = read(LOOP)
    assert module.derived(Calls).entry.name == "top"
    assert inputs(named(module, "t")) == ["next", "multiply", "p#2"]
    element = named(module, "p#2")
    assert (element.name, element.implied, inputs(element), element.results[0].type) == (
        "get-tuple-element",
        True,
        ["p"],
        "f32[4]",
    )
    module = read("e { a = f32[4] parameter(0) r = reduce(a, a), to_apply={ x = f32[] parameter(0) y = negate(x) } }")
    assert [op.name for op in module.functions["r.to_apply"].roots] == ["parameter", "negate", "return"]
    assert (module.derived(Calls).entry.name, title_of(named(module, "r"))) == ("e", "reduce negate")


def test_a_loop_carries_the_members_of_its_tuple():
    module = read(LOOP)
    passing = module.derived(Bindings).of(named(module, "loop"))
    found = [(one.initial.name, one.next.name, one.result.name, one.unchanged) for one in passing.variables]
    assert found == [("i", "next", "loop#0", False), ("w", "multiply", "loop#1", False), ("w", "p#2", "loop#2", True)]
    assert (passing.condition.name, passing.controls) == ("go", [])
    assert module.derived(Tuples).plumbing(passing.variables[1].result) == [named(module, "out")]


@pytest.mark.parametrize(
    ("selector", "attributes", "roles"),
    [
        ("pred[]", "false_computation=g, true_computation=f", ["true", "false"]),
        ("pred[]", "branch_computations={f, g}", ["true", "false"]),
        ("s32[]", "branch_computations={f, g}", ["0", "1"]),
    ],
)
def test_each_branch_gets_its_own_operand(selector, attributes, roles):
    module = read(f"""f {{ x = f32[] parameter(0) }} g {{ y = (f32[], f32[]) parameter(0) z = f32[] negate(y#1) }}
        e {{ s = {selector} parameter(0) a = f32[] parameter(1) b = f32[] parameter(2)
             c = f32[] conditional(s, a, (f32[], f32[]) tuple(a, b)), {attributes} }}""")
    passing = module.derived(Bindings).of(named(module, "c"))
    assert [body.role for body in passing.bodies] == roles
    pairs = [(one.source.name, one.target.name) for one in passing.bindings]
    assert pairs == [("a", "x"), ("x", "c"), ("a", "y#0"), ("b", "y#1"), ("z", "c")]
    assert [value.name for value in passing.controls] == ["s"]


@pytest.mark.parametrize(
    "value",
    [
        "mesh['a'=2,'b'=4], device_ids=([4,2]T(1,0)) {'a'}",
        "mesh['a'=2] {'a':(1)2}",
        "[2,4]<=[4,2]T(1,0)",
        "{{0,1},\n {2,3}}",
        "b01f_01io->b01f",
        r'"a \" // } b"',
    ],
)
def test_attribute_values_stay_whole(value):
    module = read(f"e {{ a = f32[] x(), replica_groups={value}, literal=s32[] 4, k=1 // note\n b = f32[] y(a) }}")
    assert dict(named(module, "a").attributes) == {"replica_groups": value, "literal": "s32[] 4", "k": "1"}


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("b = f32[4] add(a, 3)", 19, "expected an operand"),
        ("b = f32[4] add(a a)", 16, "expected an operand"),
        ("b = f32[4] (a)", 12, "expected an opcode"),
        ("b f32[4] add(a)", 1, "expected an instruction"),
        ("b = f32[4] add(a), dimensions={0)", 31, "this `{` is closed by `)`"),
        ('b = f32[4] add(a), target="x', 27, "this string never ends"),
        ("b = f32[4] add(a), 7", 20, "expected an attribute"),
    ],
)
def test_a_fault_has_a_caret_and_keeps_what_came_before(line, column, message):
    module = read_hlo(f"HloModule m\nENTRY e {{\na = f32[4] parameter(0)\n{line}\n}}", "m.hlo")
    assert (module.error.line, module.error.column) == (4, column)
    assert module.error.message.startswith(message)
    assert named(module, "a").parent.label == "e"


def test_what_is_missing_or_doubled_is_a_warning():
    module = read("e { a = f32[] add(gone, b) b = f32[] call(), to_apply=f b = f32[] x(), control-predecessors={no} }")
    assert inputs(named(module, "b")) == [] and named(module, "a").operands[1].owner is named(module, "b")
    assert [value.name for value in module.inputs] == ["gone", "^no"]
    assert [warning.message.split("`")[1] for warning in module.warnings] == ["b", "gone", "no", "f"]


@settings(max_examples=150, deadline=None)
@given(
    st.sampled_from([LONG, LOOP]), st.integers(0, 1500), st.integers(0, 30), st.text('(){}[],"%=#/* \n1a', max_size=3)
)
def test_damaged_text_never_raises(text, at, cut, inserted):
    module = read_hlo(text[:at] + inserted + text[at + cut :], "m.hlo")
    for op in module.operations:
        assert module.operations[op.id] is op
        title_of(op), kind_of(op), module.derived(Bindings).of(op), module.derived(Origins).of(op)


def test_a_text_that_is_cut_off_anywhere_in_a_computation_says_so():
    for end in range(LONG.index("ENTRY") + 1, len(LONG) - 2):
        assert read_hlo(LONG[:end], "m.hlo").error, LONG[:end]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        (LONG.replace("\n", "\r\n"), ["main.2"]),
        ("// RUN: x\n" + LOOP, ["top"]),
        (LONG + LONG + "// -----\n" + LOOP, ["main.2", "main.2", "top"]),
        ('  %b = f32[4]{0} add(%a, %a), metadata={op_name="x"}\n', ["(graph)"]),
    ],
    ids=["crlf", "no header", "several", "pasted line"],
)
def test_hlo_is_told_by_its_content(tmp_path, text, entries):
    (tmp_path / "x.txt").write_bytes(text.encode())
    modules = passlens.load(tmp_path / "x.txt")
    assert [(module.entry.name, module.error) for module in modules] == [(entry, None) for entry in entries]
