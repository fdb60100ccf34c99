import random
import struct
from pathlib import Path

import pytest

from hlo_reading import named
from passlens.errors import InputError
from passlens.inputs.wire import SIZED, tag, varint
from passlens.plugins.tensorflow.graphdef import builder, looks_like_text_proto, read_binary, read_text

HERE = Path(__file__).parent


def load(name):
    path = HERE / name
    [module] = read_binary(path.read_bytes(), name) if name.endswith(".pb") else read_text(path.read_text(), name)
    return module


def parse(text):
    return read_text(text, "graph.pbtxt")[0]


def content(module):
    return [
        (op.name, op.label, dict(op.attributes), list(op.symbols), [(v.name, v.type) for v in op.operands])
        for op in module.operations
    ]


def sized(number, *parts):
    payload = b"".join(parts)
    return tag(number, SIZED) + varint(len(payload)) + payload


def attribute(value):
    return named(parse(f'node {{ name: "n" op: "X" attr {{ key: "a" value {{ {value} }} }} }}'), "n").attributes["a"]


@pytest.mark.parametrize("name", ["v1_nested_loops", "scale_model"])
def test_text_and_binary_read_alike(name):
    binary, text = load(f"{name}.pb"), load(f"{name}.pbtxt")
    assert content(binary) == content(text) != []
    assert (binary.metadata, binary.signatures) == (text.metadata, text.signatures)
    assert (binary.error, binary.warnings, text.error, text.warnings) == (None, [], None, [])


def test_a_binary_graph_is_printed_as_tensorflow_prints_it():
    binary, text = load("v1_nested_loops.pb"), load("v1_nested_loops.pbtxt")
    assert binary.source.text == text.source.text
    assert binary.position(binary.operations[0]) is None


def test_printed_functions_get_the_offsets_that_reading_gives():
    binary = load("scale_model.pb")
    again = parse(binary.source.text)
    assert content(again) == content(binary)
    spans = [[(op.start, op.name_offset, op.end) for op in module.operations] for module in (binary, again)]
    assert spans[0] == spans[1]


def test_a_saved_model_has_signatures_and_tags():
    module = load("scale_model.pb")
    signature = next(signature for signature in module.signatures if signature.name == "scale")
    assert (signature.inputs, signature.outputs) == ({"x": "scale_x:0"}, {"y": "StatefulPartitionedCall:0"})
    assert module.metadata["tags"] == "serve"
    assert named(module, "scale_x").results[0].type == "tensor<?x2xf32>"


def test_each_meta_graph_is_a_module():
    graphs = [sized(2, sized(2, sized(1, sized(1, name), sized(2, b"NoOp")))) for name in (b"a", b"b")]
    assert [module.operations[0].label for module in read_binary(b"\x08\x01" + b"".join(graphs), "m")] == ["a", "b"]
    assert read_binary(graphs[0][2:], "a.meta")[0].operations[0].label == "a"


def test_a_function_ends_in_a_return_of_its_outputs_and_control_outputs():
    module = parse("""library { function {
        signature { name: "f" input_arg { name: "x" type: DT_FLOAT }
                    output_arg { name: "y" type: DT_FLOAT } output_arg { name: "z" type: DT_FLOAT } }
        node_def { name: "n" op: "Neg" input: "x" input: "^x" attr { key: "T" value { type: DT_FLOAT } } }
        ret { key: "z" value: "x" } ret { key: "y" value: "n:y:0" } control_ret { key: "c" value: "n" }
        arg_attr { value { attr { key: "_output_shapes" value { list { shape { dim { size: 3 } } } } } } } } }
        node { name: "call" op: "f" }""")
    function = module.functions["f"]
    negation, result = function.roots
    assert [(value.name, value.control) for value in result.operands] == [("n:y:0", False), ("x", False), ("^n", True)]
    assert negation.operands[0] is function.arguments[0] and negation.operands[1].control
    assert function.op.attributes["function_type"] == "(tensor<3xf32>) -> (tensor<*xf32>, tensor<*xf32>)"
    assert function.op.attributes["res_attrs"] == '[{tfg.name = "y"}, {tfg.name = "z"}]'
    assert named(module, "call").symbols == [("callee", "f")]


def test_branches_are_symbols_in_order():
    symbols = named(load("v2_case.pbtxt"), "route/indexed_case").symbols
    assert symbols == [("branches", f"route_indexed_case_branch{k}_{30965 + k}") for k in range(4)]


def test_names_may_hold_colons_and_spaces():
    operands = named(load("odd_names.pbtxt"), "sum").operands
    assert [(v.owner.label, v.index) for v in operands] == [("stage:one", 0), ("stage:one", 1), ("my input", 0)]


def test_spellings_of_one_output_are_one_value():
    first, second = named(
        parse('node { name: "a" op: "X" } node { name: "b" op: "Y" input: ["a", "a:0"] }'), "b"
    ).operands
    assert first is second


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (r"""s: "a\"\x41\101" 'b\377'""", r'"a\22AAb\FF"'),
        ("i: -0x10", "-16"),
        ("f: 0.1f", "0.1"),
        ("f: 1e-5", "1.0e-05"),
        ("f: 3.4028235e38", "3.4028235e+38"),
        ("f: 1e39", "inf"),
        ("b: false", "false"),
        ("type: DT_INT32_REF", "!tf_type.int32ref"),
        ("shape < dim < size: -1 >, dim: { size: 2 }; >", "#tf_type.shape<?x2>"),
        ("list { i: [1, 2] }", "[1, 2]"),
        ("list { shape: [{}, { unknown_rank: true }] }", "[#tf_type.shape<>, #tf_type.shape<*>]"),
        ('func { name: "f-1" attr { key: "T" value { type: DT_HALF } } }', '#tf_type.func<@"f-1", {T = f16}>'),
        (
            "tensor { dtype: DT_INT32 tensor_shape { dim { size: 3 } } int_val: [1, 2] }",
            "dense<[1, 2, 2]> : tensor<3xi32>",
        ),
        (
            r'tensor { dtype: DT_INT16 tensor_shape { dim { size: 2 } } tensor_content: "\1\0\1\0" }',
            "dense<1> : tensor<2xi16>",
        ),
        (
            "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 99999999999 } } }",
            "dense<0.0> : tensor<99999999999xf32>",
        ),
        ("tensor { dtype: DT_BFLOAT16 half_val: 16256 }", "dense<1.0> : tensor<bf16>"),
        ("tensor { dtype: DT_COMPLEX64 scomplex_val: [1, 2] }", "dense<(1.0,2.0)> : tensor<complex<f32>>"),
        ('tensor { dtype: DT_STRING string_val: "é" }', 'dense<"é"> : tensor<!tf_type.string>'),
    ],
)
def test_attributes_are_spelled_as_in_mlir(value, expected):
    assert attribute(value) == expected


def test_non_finite_numbers():
    assert named(load("non_finite.pbtxt"), "bounds").attributes["value"] == "dense<[-inf, nan, inf]> : tensor<3xf64>"


def test_a_large_tensor_is_whole_and_the_same_however_it_is_stored():
    numbers, head = list(range(500)), "dtype: DT_INT32 tensor_shape { dim { size: 500 } }"
    packed = "".join(f"\\{byte:03o}" for byte in struct.pack("<500i", *numbers))
    listed = attribute(f"tensor {{ {head} int_val: {numbers} }}")
    assert listed == attribute(f'tensor {{ {head} tensor_content: "{packed}" }}')
    numbers[400] += 1
    assert listed != attribute(f"tensor {{ {head} int_val: {numbers} }}")


def test_a_type_is_given_only_where_it_is_certain():
    typed = 'attr { key: "T" value { type: DT_FLOAT } }'
    module = parse(" ".join(f'node {{ name: "{op}" op: "{op}" {typed} }}' for op in ("Neg", "Less", "Custom")))
    assert [[value.type for value in op.results] for op in module.operations] == [
        ["tensor<*xf32>"],
        ["tensor<*xi1>"],
        [],
    ]


def test_oddities_are_kept_and_reported_where_they_are():
    module = parse(
        'node { name: "a" op: "X" input: "gone" }\nnode { name: "a" op: "Y" novelty { x: [1] } }\n'
        'node { name: "b" op: "Z" attr { key: "T" value { type: DT_NOVEL } } }'
    )
    assert module.error is None and [op.name for op in module.operations] == ["X", "Y", "Z"]
    assert module.inputs == list(module.operations[0].operands)
    reported = {warning.message.split("`")[-2]: warning.line for warning in module.warnings}
    assert reported == {"gone": 1, "a": 2, "novelty": 2, "DT_NOVEL": 3}
    assert "library lacks" in load("missing_function.pbtxt").warnings[0].message


def test_unknown_fields_take_part_in_an_ops_content():
    assert attribute("tensor { novelty: 1 }") != attribute("tensor { novelty: 2 }")
    first, second = (read_binary(sized(1, sized(1, b"a"), sized(2, b"X"), sized(99, v)), "g")[0] for v in (b"1", b"2"))
    assert content(first) != content(second) and "unknown" in first.warnings[0].message


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ('node { name: "b op: Y }', 14, "not closed"),
        ("node { name: b }", 14, "in quotes"),
        ("node { attr { value { i: 1.5 } } }", 26, "integer"),
        ("node { } }", 10, "closes nothing"),
        ('node { name: "b"', 17, "text ends"),
        ("node { " + "x { " * 200, 364, "nested"),
    ],
)
def test_an_error_is_located_and_what_came_before_is_kept(line, column, message):
    [module] = read_text(f'node {{ name: "a" op: "X" }}\n{line}', "g", first_line=10)
    assert (module.error.line, module.error.column) == (11, column) and message in module.error.message
    assert module.operations[0].label == "a" and module.position(module.operations[0]) == (10, 14)


def test_a_cut_off_binary_keeps_its_first_nodes():
    data = (HERE / "scale_model.pb").read_bytes()
    [module] = read_binary(data[: len(data) // 2], "m")
    assert "cut off" in module.error.message
    assert content(module)[:3] == content(load("scale_model.pb"))[:3]


@pytest.mark.parametrize(
    "data",
    [
        b"\x08\x07" + sized(2, b"pytorch") + sized(7, sized(1, sized(1, b"x"), sized(2, b"y"), sized(4, b"Relu"))),
        b"\x08\x07" + sized(7, sized(2, b"graph")),
        sized(1, sized(1, b"piece"), b"\x15\0\0\0\0"),
        b"\x89PNG\r\n\x1a\n" + bytes(64),
        b"",
    ],
    ids=["onnx", "onnx without a producer", "vocabulary", "picture", "empty"],
)
def test_other_binaries_are_refused(data):
    with pytest.raises(InputError, match=r"other\.bin"):
        read_binary(data, "other.bin")


def test_a_graph_with_no_nodes_is_still_a_graph():
    [module] = read_binary(sized(2) + sized(4, b"\x08\x7b"), "g")
    assert (module.operations, module.metadata) == ([], {"versions": "producer: 123"})


def test_text_is_recognised_by_its_first_field():
    assert looks_like_text_proto("# RUN: x\n\nnode: {") and looks_like_text_proto("saved_model_schema_version: 1\n")
    assert not any(map(looks_like_text_proto, ["module {", "node.op {", "version: 1.2.3", "#map = affine_map<>"]))


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        patch = rng.choice(
            [b"", bytes([rng.randrange(256)]), data[other : other + 20], rng.choice(b'{}<>[]:"\\-9#').to_bytes()]
        )
        data = data[:at] + patch + data[at + rng.choice([0, 1, 1, 9]) :]
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.3 else data


def check_any_input(data, binary):
    try:
        modules = read_binary(data, "g") if binary else read_text(data.decode(errors="replace"), "g")
    except InputError:
        assert binary
        return
    for module in modules:
        assert binary or module.error is None or module.error.line >= 1
        text = module.source.text
        content(module)
        for op in module.operations:
            assert op.start == -1 or 0 <= op.start <= op.name_offset <= op.end <= len(text)
            assert all(
                value.block or value in (value.owner.results if value.owner else module.inputs) for value in op.operands
            )


@pytest.mark.parametrize("name", ["scale_model.pb", "v1_nested_loops.pb", "v2_case.pbtxt", "non_finite.pbtxt"])
def test_damage_gives_a_result_or_a_located_error(name):
    rng, data = random.Random(name), (HERE / name).read_bytes()
    for _ in range(120):
        check_any_input(damaged(data, rng), name.endswith(".pb"))


def test_an_op_with_one_list_of_outputs_has_certain_types_in_a_function():
    shapes = "".join(f"shape {{ dim {{ size: {size} }} }}" for size in (1, 3))
    [module] = read_text(
        f"""library {{ function {{ signature {{ name: "f" output_arg {{ name: "y" }} }}
          node_def {{ name: "s" op: "SplitV" attr {{ key: "T" value {{ type: DT_FLOAT }} }}
            attr {{ key: "num_split" value {{ i: 2 }} }}
            attr {{ key: "_output_shapes" value {{ list {{ {shapes} }} }} }} }}
          ret {{ key: "y" value: "s:output:1" }} }} }}""",
        "g",
    )
    assert [value.type for value in module.operations[-1].operands] == ["tensor<3xf32>"]


@pytest.mark.parametrize("name", ["scale_model.pb", "v1_nested_loops.pb", "v2_case.pbtxt"])
def test_a_node_that_is_read_in_place_is_the_same(name, monkeypatch):
    copied = content(load(name))
    monkeypatch.setattr(builder, "_LARGE_NODE", 0)
    assert content(load(name)) == copied


def test_a_weight_is_a_view_of_the_file():
    numbers = bytes(range(256)) * 400
    packed = "".join(f"\\{byte:03o}" for byte in numbers)
    tensor = f'tensor {{ dtype: DT_UINT8 tensor_shape {{ dim {{ size: 102400 }} }} tensor_content: "{packed}" }}'
    (op,) = parse(f'node {{ name: "w" op: "Const" attr {{ key: "value" value {{ {tensor} }} }} }}').operations
    weight = op.attributes.deferred("value").content()
    assert (type(weight), bytes(weight), op.results[0].type) == (memoryview, numbers, "tensor<102400xui8>")


def test_nodes_that_differ_only_in_a_colocation_each_keep_their_own():
    def node(name, key, value):
        return f'node {{ name: "{name}" op: "X" attr {{ key: "{key}" value {{ {value} }} }} }}'

    def colocation(other):
        return f'list {{ s: "loc:@{other}" }}'

    def within(other):
        return f'func {{ name: "f" attr {{ key: "_class" value {{ {colocation(other)} }} }} }}'

    def quoted(other):
        return f's: "*\\t\\n\\006_class{other}"'

    nodes = [node(f"own_{one}", "_class", colocation(one)) for one in ("a", "b", "c" * 200)]
    nodes += [node(f"{make.__name__}_{one}", "f", make(one)) for make in (within, quoted) for one in "ab"]
    alone = [content(parse(one))[0] for one in nodes]
    assert content(parse("\n".join(nodes))) == alone
    assert len({str(one[2]) for one in alone}) == len(nodes)
