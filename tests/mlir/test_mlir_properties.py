"""Seeded properties of the reader."""

import itertools
from random import Random

import pytest

from mlir_mutation import check, mutate
from mlir_reading import FIXTURES, place, read
from passlens.plugins.mlir.reader import read_mlir

TYPES = ["i1", "tensor<?x4xf32>", "!x.t<(i1) -> i1>", "tuple<i8, tuple<>>", "!tf_executor.control"]
VALUES = ['"} %0 = \\"x\\" // {"', "[1, [2, 3]]", "{k = @f}", "affine_map<(d0) -> (d0)>", "dense<1> : tensor<2xi8>"]
TEXTS = {path.name: path.read_text() for path in sorted(FIXTURES.glob("*.mlir"))}


class Printer:
    """Prints a random module, in a random mix of generic and custom syntax, and notes what it printed."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.numbers = itertools.count()
        self.expected = []

    def space(self):
        return self.random.choice([" ", " ", " ", "  ", "\n    ", " // } %c\n    "])

    def block(self, parent, visible, depth):
        visible = list(visible)
        return "".join(self.op(parent, visible, depth) + "\n" for _ in range(self.random.randint(1, 4)))

    def region(self, owner, index, visible, depth):
        types = self.random.choices(TYPES, k=self.random.randint(0, 2))
        arguments = [(f"%arg{next(self.numbers)}", type, (owner, (index, 0), n)) for n, type in enumerate(types)]
        label = f"^bb0({', '.join(f'{name}: {type}' for name, type, _ in arguments)}):\n" if arguments else ""
        return f"{{\n{label}{self.block(owner, visible + arguments, depth + 1)}}}"

    def op(self, parent, visible, depth):
        random, id = self.random, len(self.expected)
        name = random.choice(["x.a", "x.b.c"])
        operands = random.choices(visible, k=random.randint(0, 3)) if visible else []
        types = random.choices(TYPES, k=random.randint(0, 3))
        attributes = {f"k{n}": random.choice(VALUES) for n in range(random.randint(0, 2))}
        self.expected.append((name, parent, [where for _, _, where in operands], types, attributes))
        regions = [self.region(id, n, visible, depth) for n in range(random.choice([0, 0, 1, 2]) if depth < 3 else 0)]
        number = next(self.numbers)
        grouped = random.random() < 0.5
        results = [f"%{number}#{n}" if grouped else f"%r{number}_{n}" for n in range(len(types))]
        visible += [(result, types[n], (id, None, n)) for n, result in enumerate(results)]
        uses = ", ".join(use for use, _, _ in operands)
        parts = [f"%{number}:{len(types)} =" if grouped else f"{', '.join(results)} ="] if types else []
        if random.random() < 0.5:
            parts += [f'"{name}"({uses})', f"({', '.join(regions)})" if regions else ""]
        else:
            parts += [name, uses, " else ".join(regions)]
        parts.append("{" + ", ".join(f"{key} = {value}" for key, value in attributes.items()) + "}")
        parts += [":", f"({', '.join(type for _, type, _ in operands)})", "->", f"({', '.join(types)})"]
        parts.append(random.choice(["", "loc(unknown)", 'loc(fused["a", "b)"])']))
        return "".join(part + self.space() for part in parts if part)


@pytest.mark.parametrize("seed", range(0, 400, 100))
def test_generated_modules_read_back(seed):
    for printer in map(Printer, range(seed, seed + 100)):
        module = read(printer.block(None, [], 0))
        assert printer.expected == [
            (
                op.name,
                op.parent and op.parent.id,
                [place(value) for value in op.operands],
                [value.type for value in op.results],
                {key: value for key, value in op.attributes.items() if key.startswith("k")},
            )
            for op in module.operations
        ]
        assert not module.warnings


@pytest.mark.parametrize("name", ["tensorflow.mlir", "upstream.mlir", "stablehlo.generic.mlir"])
def test_a_cut_anywhere_gives_an_error_and_the_ops_before_it(name):
    text = TEXTS[name].rstrip()
    whole = [(op.name, op.start) for op in read(text).operations if op.start >= 0]
    for end in range(text.index("{") + 1, len(text) - 16, 7):
        module = read_mlir(text[:end], name)
        check(module)
        assert module.error
        kept = [(op.name, op.start) for op in module.operations if op.start >= 0]
        assert kept == whole[: len(kept)]
        assert len(kept) >= sum(start < end for _, start in whole) - 2


@pytest.mark.parametrize("name", TEXTS)
def test_any_damage_gives_a_module_or_a_located_error(name):
    random = Random(name)
    for _ in range(250):
        check(read_mlir(mutate(TEXTS[name], random), name))
