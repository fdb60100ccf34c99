"""Large inputs, made on the spot."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterator

from passlens.inputs.wire import SIZED, tag, varint
from passlens.plugins.tensorflow.graphdef.text import EncodedText

PASSES = ("Canonicalizer (canonicalize)", "CSE (cse)", "SymbolDCE (symbol-dce)", "SCCP (sccp)")
TENSOR = "tensor<8x8xf32>"
OPS_PER_LAYER = 6


def executor_layers(ops: int, one_island: bool = False, edited_every: int = 0) -> str:
    """Identical residual layers in `tf_executor` islands, so that only its place identifies an op."""
    lines, x = [], "%x"
    for n in range(ops // 4):
        activation = "Sigmoid" if edited_every and n % edited_every == 0 else "Tanh"
        steps = {"c": ("Const", []), "m": ("MatMul", [x, f"%c{n}"]), "a": (activation, [f"%m{n}"])}
        for name, (op, operands) in (steps | {"y": ("AddV2", [x, f"%a{n}"])}).items():
            island = "" if one_island else f", %t{name}{n} = tf_executor.island wraps"
            types = f"({', '.join([TENSOR] * len(operands))}) -> {TENSOR}"
            lines.append(f'%{name}{n}{island or " ="} "tf.{op}"({", ".join(operands)}) {{device = "/gpu:0"}} : {types}')
        x = f"%y{n}"
    if one_island:
        lines, x = ["%all, %t = tf_executor.island {", *lines, f"tf_executor.yield {x} : {TENSOR}", "}"], "%all"
    head = f"func.func @main(%x: {TENSOR}) -> {TENSOR} {{\n%r = tf_executor.graph {{"
    return "\n".join([head, *lines, f"tf_executor.fetch {x} : {TENSOR}", "}", f"return %r : {TENSOR}", "}"])


def stablehlo_layers(ops: int, edited: Collection[int] = ()) -> str:
    """Residual layers, numbered as a printer does: an edit shortens its layer and so renames every later value."""
    lines, last = list[str](), "%x"

    def add(op: str, types: str = TENSOR) -> str:
        lines.append(f"    %{len(lines)} = stablehlo.{op} : {types}")
        return f"%{len(lines) - 1}"

    for layer in range(ops // OPS_PER_LAYER):
        weight = add("constant dense<5.000000e-01>")
        dot = add(f"dot_general {last}, {weight}, contracting_dims = [1] x [0]", f"({TENSOR}, {TENSOR}) -> {TENSOR}")
        active = add(f"logistic {dot}") if layer in edited else add(f"tanh {add(f'multiply {dot}, {weight}')}")
        last = add(f"add {last}, {add(f'negate {active}')}")
    head = f"module {{\n  func.func @main(%x: {TENSOR}) -> {TENSOR} {{"
    return "\n".join([head, *lines, f"    return {last} : {TENSOR}", "  }", "}\n"])


def some_layers(ops: int, count: int) -> list[int]:
    """Which of `stablehlo_layers(ops)` to edit. A larger count starts with the same ones."""
    layers = range(ops // OPS_PER_LAYER)
    return random.Random(0).sample(layers, len(layers))[:count]


def pass_log(dumps: int, ops: int, skipped_edit: int | None = None) -> Iterator[str]:
    """Dumps after every pass. One pass in four edits a layer, or undoes that."""
    order, edited = some_layers(ops, dumps), set[int]()
    for number in range(dumps // len(PASSES)):
        text = stablehlo_layers(ops, edited)
        yield from (f"// -----// IR Dump After {name} //----- //\n{text}\n" for name in PASSES)
        if number != skipped_edit:
            edited ^= {order[number % len(order)]}


def training_graph(layers: int = 24) -> bytes:
    """A binary GraphDef shaped like a transformer's training step, with about 1,150 nodes for each layer."""
    nodes: list[str] = []

    def add(name: str, op: str, *inputs: str, beside: str = "") -> str:
        colocation = f'attr {{ key: "_class" value {{ list {{ s: "loc:@{beside}" }} }} }}' * bool(beside)
        typed = f'attr {{ key: "{"T" if inputs else "dtype"}" value {{ type: DT_FLOAT }} }}'
        listed = " ".join(f'input: "{one}"' for one in inputs)
        nodes.append(f'node {{ name: "{name}" op: "{op}" {listed} device: "{device}" {typed} {colocation} }}')
        return name

    def chain(scope: str, last: str, other: str, length: int, beside: str = "") -> str:
        for step in range(length):
            constant = step % 3 == 1 and add(f"{scope}/Const_{step}", "Const", beside=beside)
            op = ("MatMul", "Mul", "AddV2")[step % 3]
            last = add(f"{scope}/{op}_{step}", op, last, constant or other, beside=beside)
        return last

    device = "/device:CPU:0"
    last, rate = add("tokens", "Placeholder"), add("Adam/learning_rate", "Const")
    parts = []
    for layer, part in ((layer, part) for layer in range(layers) for part in range(16)):
        device, scope = f"/device:GPU:{layer * 4 // layers}", f"model/layer_{layer}/part_{part}"
        weight = add(f"{scope}/w", "VarHandleOp")
        chain(f"{weight}/Initializer", weight, weight, 12, beside=weight)
        last = chain(scope, last, add(f"{scope}/read", "ReadVariableOp", weight), 9)
        parts.append((device, scope, weight, last))
    for device, scope, weight, output in reversed(parts):  # noqa: B007 - `add` reads the device
        last = chain(f"gradients/{scope}", last, output, 21)
        chain(f"Adam/update_{scope}", last, rate, 11, beside=weight)
    return EncodedText("\n".join(nodes), "GraphDef").data


def frozen_graph(megabytes: int, seed: int) -> bytes:
    """A binary GraphDef of 200 layers that is nearly all weights."""

    def field(number: int, content: bytes) -> bytes:
        return tag(number, SIZED) + varint(len(content)) + content

    generator, nodes = random.Random(seed), [field(1, b"x0") + field(2, b"Placeholder")]
    count = megabytes * 1250
    for layer in range(200):
        shape = field(2, field(2, b"\x08" + varint(count)))
        value = field(1, b"value") + field(2, field(8, b"\x08\x01" + shape + field(4, generator.randbytes(4 * count))))
        nodes.append(field(1, b"w%d" % layer) + field(2, b"Const") + field(5, value))
        inputs = field(3, b"x%d" % layer) + field(3, b"w%d" % layer)
        nodes.append(field(1, b"x%d" % (layer + 1)) + field(2, b"Mul") + inputs)
    return b"".join(field(1, node) for node in nodes)
