"""What the routes under /v/<id> answer, to someone with the link alone."""

import struct
from xml.etree import ElementTree

import pytest

from viewing import EXAMPLES, PLACED, layers


def details_of(ask, query):
    return ask("/details", key=ask("/search", q=query).json["matches"][0]["key"]).json


def test_the_page_brings_its_first_drawing(asker):
    page = asker(PLACED)("", fn="negate").text
    assert page.index('id="canvas"') < page.index('data-op="17.8"')


def test_a_view_as_each_kind_of_file(asker):
    ask = asker(PLACED)
    assert ElementTree.fromstring(ask(".svg", fn="unused").data).tag.endswith("svg")
    assert "Floor" in ask(".svg", fn="unused").text
    assert "Floor" not in ask(".svg").text
    assert ask(".png").data.startswith(b"\x89PNG")
    assert ask(".dot").text.startswith("digraph")
    assert ask(".json", color="kind").json["color"] == "kind"
    assert "default-src 'none'" in ask(".html").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("", {"color": "pink"}, 400),
        (".svg", {"dump": "3"}, 404),
        (".exe", {}, 404),
        ("/nothing", {}, 404),
        ("/details", {"key": "99.1"}, 404),
        ("/lines", {"start": "-1", "count": "5"}, 400),
        ("/view", {"into": "x"}, 400),
    ],
)
def test_a_bad_request_gets_a_message(asker, route, query, status):
    response = asker(PLACED)(route, **query)
    assert (response.status_code, bool(response.json["error"]["message"])) == (status, True)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("matmul", ["tf.MatMul"]),
        ("device:gpu -op:tf_device", ["tf.MatMul", "tf.Relu"]),
        ("op:/^tf.Sq/ type:8x8", ["tf.Sqrt"]),
        ("Floor|Neg$", ["tf.Neg", "tf.Floor"]),
        ('attr:"transpose_a = false"', ["tf.MatMul"]),
        ("fn:keep op:tf.", ["tf.Identity"]),
        ("name:images", ["%x"]),
        ("%decayed", ["tf.Sqrt"]),
        ("[q]", []),
        ("op:", []),
        ("/gpu:0 -op:tf_device", ["tf.MatMul", "tf.Relu"]),
        ("device:unplaced fn:main", ["tf.If", "func.return"]),
        ("place", []),
    ],
)
def test_search(asker, query, names):
    assert [match["name"] for match in asker(PLACED)("/search", q=query).json["matches"]] == names


def test_a_match_is_marked_in_its_line_or_else_in_the_fact_that_matched(asker):
    ask = asker(PLACED)
    assert ask("/search", q="matmul").json["matches"][0]["excerpt"][:2] == ['%product = "tf.', "MatMul"]
    assert ask("/search", q="device:gpu op:relu").json["matches"][0]["excerpt"] == ["/device:", "GPU", ":0"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("/^(a|aa)+$/", "takes too long"), ("/(a{9999}){9999}/", "repeats too often"), ("/(/", "not a regular")],
)
def test_a_pattern_cannot_hang_the_server(asker, monkeypatch, pattern, words):
    monkeypatch.setattr("passlens.search.query._PATTERN_SECONDS", 0.05)
    ask = asker(f"func.func @{'a' * 80}b() {{\n  return\n}}")
    assert words in ask("/search", q=pattern).json["error"]["message"]


def test_a_quantized_type_is_decoded(asker):
    type = "tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>"
    found = details_of(asker(f'%0 = "tfl.pseudo_qconst"() : () -> {type}'), "qconst")
    assert dict(found["results"][0]["notes"]) == {
        "Storage": "i8, -127 to 127",
        "Stands for": "f32",
        "Scale": "0.5, 0.25",
        "Zero point": "0",
        "Per axis": "0, with 2 scales",
    }


@pytest.mark.parametrize(
    ("elements", "type", "first"),
    [
        (f'"0x{struct.pack("<4000f", *range(4000)).hex()}"', "4000xf32", "f32[4000], 4,000 values\n0, 1, 2, 3, "),
        (f'"0x{"803F" * 40}"', "2x20xbf16", "bf16[2×20], 40 values\n1, 1, "),
        (f'"0x{"FF" * 40}"', "40xui8", "ui8[40], 40 values\n255, "),
        (str([list(range(-20, 0))] * 2), "2x20xi32", "i32[2×20], 40 values\n-20, -19, "),
    ],
    ids=["f32", "bf16", "ui8", "listed"],
)
def test_a_constant_has_a_preview(asker, elements, type, first):
    ask = asker(f'%0 = "tf.Const"() {{value = dense<{elements}> : tensor<{type}>}} : () -> tensor<{type}>')
    assert details_of(ask, "const")["attributes"][0]["preview"].startswith(first)


def test_colocation_and_the_other_end_of_a_send_are_links(asker):
    ends = " ".join(
        f'attr {{ key: "{key}" value {{ s: "{value}" }} }}'
        for key, value in {"tensor_name": "t", "send_device": "/cpu:0", "recv_device": "/gpu:0"}.items()
    )
    ask = asker(
        'node { name: "v" op: "Placeholder" }\n'
        f'node {{ name: "s" op: "_Send" input: "v" {ends} '
        'attr { key: "_class" value { list { s: "loc:@v" } } } }\n'
        f'node {{ name: "r" op: "_Recv" {ends} }}\n'
    )
    facts = {fact["term"]: [ref["key"] for ref in fact["refs"]] for fact in details_of(ask, "op:_Send")["facts"]}
    assert (facts["Colocated with"], facts["Other end"]) == (["v"], ["r"])


def test_a_binary_graph_shows_its_nodes_as_linked_text(asker):
    ask = asker(EXAMPLES / "v1_nested_loops.pb")
    found = details_of(ask, "op:LoopCond")
    rows = ask("/lines", start=ask("/locate", key=found["key"]).json["row"], count=4).json["rows"]
    cells = [row["cells"][0] for row in rows]
    assert {cell["key"] for cell in cells} == {found["key"]}
    assert [key for cell in cells for _, key in cell["parts"] if key] == [found["inputs"][0]["ends"][0]["key"]]


def test_the_lines_are_the_whole_text(asker):
    text = layers(30)
    ask = asker(text)
    rows = [row for start in (0, 200) for row in ask("/lines", start=start, count=200).json["rows"]]
    assert ["".join(part for part, _ in row["cells"][0]["parts"]) for row in rows] == text.splitlines()


def test_an_island_of_one_op_is_searched_as_that_op_and_as_the_page_words_it(asker):
    ask = asker("""tf_executor.graph {
      %a, %c = tf_executor.island wraps "tf.Sin"() {device = "/job:w/task:1/device:GPU:0"} : () -> tensor<4x8xf32>
      %b, %d = tf_executor.island wraps "tf.Exp"() {device = "/job:w/task:0/device:GPU:0"} : () -> tensor<f32>
      tf_executor.fetch
    }""")
    for query in ("op:island -device:task:0", "device:task:1/GPU:0", "type:f32[4×8]", "name:%a"):
        assert [match["name"] for match in ask("/search", q=query).json["matches"]] == ["tf.Sin"], query


def test_a_closed_fusion_is_marked_for_a_match_inside_it(asker):
    text = "HloModule m\nf { p = f32[8] parameter(0) q = f32[8] sine(p) }\n"
    ask = asker(text + "ENTRY e { x = f32[8] parameter(0) y = f32[8] fusion(x), calls=f }")
    assert ask("/search", q="op:sine").json["elements"] == ask("/search", q="op:fusion").json["elements"] != []


def test_a_picture_marks_what_the_links_search_finds(asker):
    marked = ElementTree.fromstring(asker(PLACED)(".svg", q="op:Relu").data).iter()
    assert ["Relu" in "".join(one.itertext()) for one in marked if "match" in one.get("class", "").split()] == [True]
