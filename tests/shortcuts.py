"""Checking that a reader's shortcut gives what its full path gives."""

from random import Random

from mlir_mutation import mutate
from mlir_reading import content


def numbered_lines(random, lines):
    """The numbers of a result and two operands, and a line for them.

    Some uses come before their definitions, and some numbers are defined twice.
    """
    for number in range(1, 60):
        a, b = (random.randrange(max(0, number - 4), number + (random.random() < 0.1) * 3) for _ in "ab")
        yield number - (random.random() < 0.05), a, b, random.choice(lines)


def sound_and_damaged(program, seed):
    random = Random(seed)
    texts = [program(random) for _ in range(10)]
    return texts + [mutate(text, random) for text in texts]


def everything(module):
    places = [
        (op.id, op.start, op.name_offset, op.end, op.location, [value.name for value in op.results])
        for op in module.operations
    ]
    held = [[child.id for child in op.children()] for op in module.operations]
    return content(module), places, held, module.error, module.warnings, [value.name for value in module.inputs]
