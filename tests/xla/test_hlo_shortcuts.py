"""The shortcut for usual instructions gives what the full reader gives."""

from random import Random

import pytest

from mlir_mutation import mutate
from mlir_reading import content
from passlens.plugins.xla.hlo.instructions import InstructionReader
from passlens.plugins.xla.hlo.parser import read_hlo

LINES = [
    "f32[] constant(1)",
    "f32[4]{0} add(A, B)",
    "f32[4]{0} add(A, B), sharding={replicated}",
    "f32[4]{0} add(f32[4]{0} A, B)",
    'f32[4]{0} negate(A), metadata={op_name="jit(f)/neg"}',
    'f32[4]{0} negate(A), sharding={replicated}, metadata={op_name="other" stack_frame_id=1}',
    "f32[4]{0} negate(A), metadata={source_line=3}",
    "f32[4]{0} negate(A), control-predecessors={B}",
    "f32[4,4]{0,1} broadcast(A)\n    , dimensions={0}",
    "f32[4,4]{0,1} broadcast(A), dimensions={1} // why",
    "f32[] reduce(A, B), dimensions={0}, to_apply=%sum",
    "f32[] partition-id()",
]


def program(random):
    """Some uses come before their definitions, and some names are defined twice."""
    sigil = random.choice(["", "%"])
    text = "HloModule m\n\n%sum {\n  ROOT %p = f32[] parameter(0)\n}\n\nENTRY %main {\n  %v0 = f32[4]{0} parameter(0)\n"
    for number in range(1, 60):
        a, b = (f"{sigil}v{random.randrange(max(0, number - 4), number + (random.random() < 0.1) * 3)}" for _ in "ab")
        line = random.choice(LINES).replace("A", a).replace("B", b)
        text += f"  {sigil}v{number - (random.random() < 0.05)} = {line}\n"
    return text + "}\n"


def everything(text):
    module = read_hlo(text, "test.hlo")
    places = [(op.start, op.name_offset, op.end, op.location, [v.name for v in op.results]) for op in module.operations]
    return content(module), places, module.error, module.warnings


@pytest.mark.parametrize("seed", range(10))
def test_the_shortcut_changes_nothing(seed, monkeypatch):
    random = Random(seed)
    texts = [program(random) for _ in range(10)]
    texts += [mutate(text, random) for text in texts]
    with_shortcut = [everything(text) for text in texts]
    monkeypatch.setattr(InstructionReader, "_usual", lambda self, line: None)
    assert with_shortcut == [everything(text) for text in texts]
