"""twins.tar.xz holds modules that XLA dumped both as text and as protos."""

import subprocess
import sys
from pathlib import Path

import pytest

import passlens
from dumps import opened
from passlens.analysis.origins import Origins
from passlens.inputs import gather
from passlens.plugins.tensorflow.graphdef.schema import message_class

FILES = {
    file.name.rpartition("/")[2]: bytes(file.data) for file in gather(str(Path(__file__).with_name("twins.tar.xz")))
}
PROTOS = sorted(name for name in FILES if name.endswith(".hlo.pb"))


def content(module):
    """XLA sorts a backend's JSON as it prints, and leaves out large constants."""
    return {
        op.label: (
            op.name,
            op.parent and op.parent.label,
            op.traits.entry,
            [value.name for value in op.operands],
            [value.type for value in op.results],
            {
                key: sorted(text) if key == "backend_config" else text[: 4 if "..." in text else None]
                for key, text in op.attributes.items()
            },
            module.derived(Origins).parts(op),
        )
        for op in module.operations
    }


@pytest.mark.parametrize("name", PROTOS)
def test_a_proto_reads_as_its_text(name):
    proto, text = (opened(FILES[file]).module(0) for file in (name, name.replace(".hlo.pb", ".txt")))
    assert (proto.error, proto.warnings, proto.position(proto.operations[1])) == (None, [], None)
    assert content(proto) == content(text)


def test_a_cut_off_proto_keeps_its_first_instructions():
    whole = opened(FILES[PROTOS[0]]).module(0)
    part = opened(FILES[PROTOS[0]][:3000]).module(0)
    assert part.error.message == "the file is cut off at byte 3,000"
    labels = [op.label for op in part.operations if op.label]
    assert len(labels) > 10 and labels == [op.label for op in whole.operations if op.label][: len(labels)]


def test_damage_anywhere_never_raises():
    data = FILES[PROTOS[2]]
    for at in range(200, len(data), 97):
        opened(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]).module(0).source  # noqa: B018


def test_the_text_format_of_a_proto():
    module = opened("""hlo_module { name: "m" entry_computation_name: "e" computations { name: "e" root_id: 2
        instructions { name: "p" opcode: "parameter" id: 1 shape { element_type: F32 dimensions: 4 } }
        instructions { name: "n" opcode: "negate" id: 2 operand_ids: 1 shape { element_type: F32 } new_field: 1 } } }
    """).module(0)
    assert [(op.name, len(op.operands)) for op in module.functions["e"].roots] == [
        ("parameter", 0),
        ("negate", 1),
        ("return", 1),
    ]


@pytest.mark.parametrize("schema", sorted(Path(passlens.__file__).parent.rglob("*.proto")), ids=lambda path: path.name)
def test_each_schema_is_compiled(schema, tmp_path):
    """If this fails, run `make protos`."""
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{schema.parent}", f"-o{tmp_path / 'out'}", schema]
    subprocess.run(command, check=True)
    assert (tmp_path / "out").read_bytes() == schema.with_suffix(".descriptor").read_bytes()


@pytest.mark.parametrize(
    "stacks",
    [
        """frames_by_id { key: 7 value { line: 9 func: "main" } } frames_by_id { key: 8 value { line: 3 func: "f" } }
           traces_by_id { key: 1 value { frame_id: 7 frame_id: 8 } } name_to_trace_id { key: "x@" value: 1 }""",
        """traces { key: "x" value { file_line_cols { line: 3 func: "f" }
           file_line_cols { line: 9 func: "main" } } }""",
    ],
    ids=["tables", "traces"],
)
def test_a_graphdefs_debug_info_gives_origins(stacks):
    module = opened(f'node {{ name: "x" op: "Neg" }} debug_info {{ files: "a.py" {stacks} }}').module(0)
    assert module.derived(Origins).of(module.operations[0]) == (("a.py", 3, 0, "f"), ("a.py", 9, 0, "main"))


def test_a_saved_models_debug_info_lies_beside_it():
    info = message_class("GraphDebugInfo")(files=["a.py"])
    info.traces.add(key="x@").value.file_line_cols.add(line=3)
    model = 'meta_graphs { graph_def { node { name: "x" op: "Neg" } } }'
    files = {"m/saved_model.pbtxt": model, "m/debug/saved_model_debug_info.pb": info.SerializeToString()}
    module = opened(files).module(0)
    assert module.derived(Origins).of(module.operations[0]) == (("a.py", 3, 0, None),)
