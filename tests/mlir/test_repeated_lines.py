"""The shortcut for repeated lines gives what the full reader gives."""

import pytest

from passlens.plugins.mlir.reader import read_mlir
from passlens.plugins.mlir.reader.builder import MlirBuilder
from passlens.plugins.mlir.reader.generic import GenericReader
from passlens.plugins.mlir.reader.repeated_lines import RepeatedLines
from shortcuts import everything, numbered_lines, sound_and_damaged

T = "tensor<4xf32>"
LINES = [
    f"stablehlo.constant dense<1.0> : {T}",
    f"stablehlo.add %A, %B : {T}",
    f"stablehlo.add %A, %B : {T} loc(#loc7)",
    f'stablehlo.add %A, %B : {T} loc("x"(#loc7))',
    f"stablehlo.dot_general %A, %B, contracting_dims = [1] x [0] : ({T}, {T}) -> {T} loc(unknown)",
    f'"tf.Relu"(%A) {{device = "/gpu:0", note = "50 loc(a)"}} : ({T}) -> {T}',
    f"call @f(%A, %B) : ({T}, {T}) -> {T}",
    f'"tf.NoOp"(%A) : ({T}) -> !tf_executor.control',
    f'x.quoted "%A" : {T}',
    "x.untyped %A",
    "x.jump %A ^next",
    f"x.continued %A : {T}\n      to i8",
    f"x.nested %A {{\n  %inner = stablehlo.add %A, %B : {T}\n  %again = stablehlo.add %inner, %A : {T}\n  }}",
    f"stablehlo.reduce(%A init: %B) applies stablehlo.add across dimensions = [0] : ({T}, {T}) -> {T}",
    f"x.lists(%A, %B)[%A] : {T}",
    f"x.lists(%A)[%B, %A] : {T}",
    *(
        f'"x.island"() ({{\n  %y = "x.op"({uses}) {{a = 1}} : ({types}) -> {T}{at}\n'
        f'  "x.yield"(%y) : ({given}) -> (){at}\n  }}) : () -> {T}{at}'
        for uses, types, given, at in [
            ("%A, %B", f"{T}, {T}", T, ""),
            ("%A", T, T, " loc(#loc7)"),
            ("%A", T, T, ' loc("x")'),
            ("%y", T, T, ""),
            ("%A", "i1", T, ""),
            ("", "", "i1", ""),
        ]
    ),
    f"tensor.insert %A into %B[] : {T}",
]


def program(random):
    text = f"func.func @main(%0: {T}) {{\n"
    for result, a, b, line in numbered_lines(random, LINES):
        text += f"  %{result} = {line.replace('%A', f'%{a}').replace('%B', f'%{b}')}\n"
    return text + "^next:\n  return\n}\n"


def read(text):
    module = read_mlir(text, "test.mlir")
    return everything(module), [op.traits for op in module.operations]


@pytest.mark.parametrize("seed", range(10))
def test_the_shortcut_changes_nothing(seed, monkeypatch):
    texts = sound_and_damaged(program, seed)
    with_shortcut = [read(text) for text in texts]
    monkeypatch.setattr(RepeatedLines, "read", lambda self, pos: pos)
    monkeypatch.setattr(GenericReader, "_read_one_op_region", lambda *_: None)
    assert with_shortcut == [read(text) for text in texts]


def test_repeated_lines_do_not_reach_the_full_reader(monkeypatch):
    added, add = [], MlirBuilder.add
    monkeypatch.setattr(MlirBuilder, "add", lambda self, name, *rest: added.append(name) or add(self, name, *rest))
    lines = [f"  %{n + 1} = stablehlo.add %{n}, %0 : {T} loc(#loc{n})" for n in range(50)]
    module = read_mlir("\n".join([f"func.func @main(%0: {T}) {{", *lines, "}"]), "test.mlir")
    assert (len(module.operations), added) == (51, ["func.func", "stablehlo.add"])


def test_an_op_that_sorts_its_operands_is_read_the_same_alone_and_after_its_like():
    head = "func.func @f(%m: memref<4x4xf32>, %i: index, %j: index) {\n"
    loads = [f"  %{n} = affine.load %m[{at}] : memref<4x4xf32>\n" for n, at in enumerate(["%i, %j", "%i, %i"] * 2)]

    def read(lines):
        ops = read_mlir(head + "".join(lines) + "}", "test.mlir").operations[1:]
        return [([value.name for value in op.operands], dict(op.attributes)) for op in ops]

    assert read(loads) == [read([line])[0] for line in loads]
    assert [operands for operands, _ in read(loads)[2:]] == [["%m", "%i", "%j"], ["%m", "%i"]]


def test_generic_ops_that_share_attributes_or_types_are_read_the_same_alone_and_after_their_like():
    attributes = ["", '{note = "a: (b"} ', "<{size = 1}> ", "<{size = 1}> {size = 2, to = @f} ", '{sym_name = "n"} ']
    types = [": () -> i1", ": () -> (i1)", ": () -> !x.y<a: () -> i1>", ": () -> i8 loc(#loc1)"]
    regions = ["", '({\n"x.end"() : () -> ()\n}) ']
    lines = [
        f'%0 = "x.op"() {region}{attribute}{type}\n'
        for region in regions
        for attribute in attributes
        for type in types
        if not (region and attribute.startswith("<"))
    ]

    def read(text):
        ops = read_mlir(text, "test.mlir").operations
        return [(dict(op.attributes), op.symbols, op.label, op.location, [v.type for v in op.results]) for op in ops]

    assert read("".join(lines * 2)) == [op for line in lines * 2 for op in read(line)]


def test_a_run_of_locations_is_read_like_each_alone():
    locations = ['loc("a.py":1:2 to :9)', 'loc("f(x)"(#loc0))', "loc(callsite(#loc0 at #loc1))", 'loc("\\")"("b":1:1))']
    text = "".join(f"#loc{number} = {location}\n" for number, location in enumerate(locations * 2))
    assert list(read_mlir(text, "test.mlir").aliases.values()) == locations * 2
    assert "already defined" in read_mlir(f"{text}#loc8 = loc(unknown)\n#loc1 = loc(unknown)", "a.mlir").error.message
