"""Reading MLIR in tests, and reducing a module to what two readings of the same IR must share."""

from pathlib import Path

from passlens.plugins.mlir.reader import read_mlir

FIXTURES = Path(__file__).parent / "mlir"


def read(text):
    module = read_mlir(text, "test.mlir")
    assert module.error is None, module.error.describe("test.mlir")
    return module


def fixture(name):
    return read((FIXTURES / f"{name}.mlir").read_text())


def find(module, name):
    return next(op for op in module.operations if op.name == name)


def names(module):
    return [op.name for op in module.operations]


def place(value):
    """A value, whatever it is called."""
    block = value.block
    return value.owner and value.owner.id, block and (block.region.index, block.index), value.index


def content(module):
    return [
        {
            "name": op.name,
            "label": op.label,
            "parent": op.parent and op.parent.id,
            "operands": [place(value) for value in op.operands],
            "results": [(value.type, value.control) for value in op.results],
            "attributes": dict(op.attributes),
            "symbols": sorted(op.symbols),
            "successors": [(block.index, [place(value) for value in passed]) for block, passed in op.successors],
            "arguments": [
                [[(value.type, dict(value.attributes)) for value in block.arguments] for block in region.blocks]
                for region in op.regions
            ],
        }
        for op in module.operations
    ]
