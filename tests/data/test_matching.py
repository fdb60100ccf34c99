"""Which ops a row names."""

import pytest

from passlens.data.matching import describe_matches, matches
from passlens.data.reading import from_objects
from passlens.plugins.mlir.reader import read_mlir

MODULE = read_mlir(
    """module @jit_f {
func.func @f(%x: f32) {
  %c = arith.constant 1.0 : f32 loc("dense"("/src/net.py":4:1))
  %a = math.sin %x : f32 loc("dense"("/src/net.py":4:1))
  %b = math.cos %a : f32 loc(fused["head"(callsite("/src/net.py":4:1 at "/src/train.py":9:1)), "bias"])
  return
}
func.func @g(%x: f32) {
  %a = math.exp %x : f32 loc("dense")
  return
}
}""",
    "dumps/m.mlir",
)


def laid_over(content):
    found = matches(from_objects("t", content), MODULE)
    return {op.name.partition(".")[2]: found.value(op, 0) for op in found.shares}


@pytest.mark.parametrize(
    ("row", "ops"),
    [
        ({"name": "head"}, ["cos"]),
        ({"name": "bias:0"}, ["cos"]),
        ({"name": "[bias, other]:3"}, ["cos"]),
        ({"name": "%b"}, ["cos"]),
        ({"name": "%a"}, []),
        ({"name": "%a", "function": "g"}, ["exp"]),
        ({"name": "dense"}, ["sin", "exp"]),
        ({"name": "dense", "function": "g"}, ["exp"]),
        ({"name": "dense", "module": "jit_f"}, ["sin", "exp"]),
        ({"name": "dense", "module": "jit_other"}, []),
        ({"key": "4.8"}, ["sin"]),
        ({"line": 5}, ["cos"]),
        ({"name": "5"}, []),
        ({"source": "m.mlir:5"}, ["cos"]),
        ({"source": "net.py:4"}, ["sin", "cos"]),
        ({"source": "subnet.py:4"}, []),
        ({"file": "C:\\work\\other\\train.py", "line": 9}, []),
        ({"file": "src\\train.py", "line": 9}, ["cos"]),
    ],
)
def test_by_name_key_or_line(row, ops):
    assert list(laid_over([row | {"n": 1}])) == ops


def test_a_time_is_divided_among_the_ops_of_its_row_and_an_error_is_not():
    assert laid_over({"net.py:4": {"time": 6}, "head": {"time": 1}}) == {"sin": 3, "cos": 4}
    assert laid_over({"net.py:4": {"error": 6}, "head": {"error": 7}}) == {"sin": 6, "cos": 7}


def test_the_rows_that_matched_are_counted():
    data = from_objects("t.csv", {"head": 1, "dense": 2, "lost": 3})
    assert describe_matches(data, [MODULE]) == "t.csv: 2 of 3 rows matched; not lost"


def test_a_column_that_numbers_the_rows_holds_no_values():
    rows = [{"id": 1, "name": "head", "time": 7}, {"id": 2, "name": "4.8", "time": 5}]
    assert laid_over(rows) == {"cos": 7, "sin": 5}
