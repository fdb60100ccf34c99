"""Tables of values, as people and tools write them."""

import gzip
import json

import numpy as np
import pytest

from passlens.data.model import DataColumn, DataSet
from passlens.data.reading import from_objects, read_data
from passlens.errors import InputError
from passlens.inputs import gather

TIMES = {"a;b": [1250.5], "café": [3.0]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(name, gather(str(tmp_path / name)))

    return read


def values(data):
    return {row.key: row.cells for row in data.rows}


@pytest.mark.parametrize(
    "text",
    [
        "name,time\na;b,1250.5\ncafé,3\n",
        "a;b,1250.5\ncafé,3",
        '\ufeffName;Time\r\n"a;b";1.250,5\r\ncafé;3\r\n;\r\n',
        'sep=;\n"a;b";1 250,50\ncafé;3,00\n',
        "name\ttime\na;b\t1,250.5\ncafé\t3\n".encode("utf-16"),
        'Profile of run 7,,\n,,\n,Op name,Time\n,a;b,"1,250.5"\n,café,3\n,Total,1253.5\nTaken on a laptop,,\n',
        "# a comment, with a comma\n,name,time\n0,a;b,1250.5\n1,café,3\n",
        "time , name\n1.2505 ms , a;b\n3 us , café\n",
        '{"a;b": 1250.5, "café": 3}',
        '{"a;b": {"time": "1250.5"}, "café": {"time": 3}}',
        '[["a;b", 1250.5], ["café", 3]]',
        '{"run": 7, "ops": [{"name": "a;b", "time": 1250.5}, {"name": "café", "time": 3}]}',
        '{"name": "a;b", "time": 1250.5}\n{"name": "café", "time": 3}\n',
        '{"name": {"0": "a;b", "1": "café"}, "time": {"0": 1250.5, "1": 3}}',
        '{"results": {"a;b": {"value": 1250.5, "bgColor": "red"}, "café": {"value": 3}}, "gradient": []}',
        '{"main": {"results": {"a;b": {"value": 1250.5}, "café": {"value": 3}}, "thresholds": []}}',
        gzip.compress(b'{"a;b": 1250.5, "caf\\u00e9": 3}', mtime=0),
    ],
)
def test_one_table_in_many_spellings(read, text):
    data = read(text)
    assert values(data) == TIMES
    assert values(DataSet.decoded(data.encoded())) == TIMES


def test_python_objects():
    assert values(from_objects("data", {"a;b": np.float32(1250.5), "café": 3})) == TIMES


def test_numbers_come_first_and_gaps_stay_gaps(read):
    data = read("op,name,max error,share\nConv,a,n/a,40%\nAdd,b,-1e-3,60%\n")
    assert [(one.title, one.numeric, one.adds_up) for one in data.columns[:2]] == [
        ("max error", True, False),
        ("share (%)", True, True),
    ]
    assert values(data) == {"a": [None, 40, "Conv"], "b": [-0.001, 60, "Add"]}


def test_lines_and_functions(read):
    rows = read("file,line,function,n\ntrain.py,24,,1\n,7,main,2\n").rows
    assert [(row.key, row.scope) for row in rows] == [("train.py:24", ""), (":7", "main")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;time\na;1,234\n", r"line 2: '1,234' under 'time' may be 1.234 or 1234"),
        ("name,time\na,1\nb,about 2\nc,3\n", "line 3: 'about 2' under 'time' is no number"),
        ("name,time\na,1\nb,2,5\n", "line 3: has 3 cells, but the header has 2"),
        ("name,cost\na,1 ms\nb,2 MB\n", "cannot be expressed in"),
        ("name,time\n", "holds no values"),
        ('{"a": 1,}', "t.csv:1:[89]: is not valid JSON"),
        ('{"traceEvents": [{"ph": "X", "name": "main", "dur": 3}]}', "no event in this trace names an op"),
        (b"\x89PNG\0\0", "neither CSV nor JSON"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_profilers_folder_gives_each_ops_time(tmp_path):
    def event(op, module, time):
        return {"ph": "X", "name": op, "dur": time, "args": {"hlo_op": op, "hlo_module": module}}

    events = [{"ph": "M"}, event("dot.1", "jit_f", 2), event("dot.1", "jit_f", 0.5), event("dot.1", "jit_g", 9)]
    (tmp_path / "host.trace.json.gz").write_bytes(gzip.compress(json.dumps({"traceEvents": events}).encode()))
    (tmp_path / "host.xplane.pb").write_bytes(b"\n\0")
    assert read_data("profile", gather(str(tmp_path))).rows == [
        ("dot.1", [2.5, 2], "jit_f"),
        ("dot.1", [9, 1], "jit_g"),
    ]


@pytest.mark.parametrize("title", ["duration", "Iterations", "bytes transferred", "cost", "operations", "time/step"])
def test_a_total_is_not_taken_for_a_ratio_by_a_part_of_a_word(title):
    assert DataColumn(title, numeric=True).adds_up


@pytest.mark.parametrize("title", ["max_abs_err", "relErrors", "MSE", "hit rate", "GB/s", "SQNR (dB)"])
def test_errors_and_ratios_do_not_add_up(title):
    assert not DataColumn(title, numeric=True).adds_up


def test_a_loops_time_does_not_count_its_body_again():
    def event(op, start, time, thread=1):
        return {"ph": "X", "tid": thread, "ts": start, "dur": time, "args": {"hlo_op": op}}

    events = [event("dot", 1, 40), event("while", 0, 100), event("dot", 50, 45), event("copy", 10, 7, thread=2)]
    data = from_objects("trace", {"traceEvents": [*events, event("add", 100, 3)]})
    assert {row.key: row.cells for row in data.rows} == {
        "dot": [85, 2],
        "while": [15, 1],
        "copy": [7, 1],
        "add": [3, 1],
    }


def test_xlas_columns_name_the_op_and_its_module(read):
    (row,) = read("name,HLO module,HLO op,time\nmatmul,jit_f,dot.3,5\n").rows
    assert (row.key, row.scope) == ("dot.3", "jit_f")
