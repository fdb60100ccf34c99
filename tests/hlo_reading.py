"""Reading HLO in tests."""

from passlens.plugins.xla.hlo.parser import read_hlo


def read(text):
    module = read_hlo(text, "test.hlo")
    assert module.error is None, module.error.describe("test.hlo")
    return module


def named(module, label):
    return next(op for op in module.operations if op.label == label)


def inputs(op):
    return [("^" if value.control else "") + (value.owner.label or value.owner.name) for value in op.operands]
