import pytest

from mlir_reading import find, read
from passlens.analysis.origins import Origins, short_place
from passlens.ir.locations import LocationReader, Origin, SourceFrame, spell_stack

INNER, OUTER = SourceFrame("a.py", 3, 1), SourceFrame("b.py", 9, 2)
IN_F, IN_MAIN = INNER._replace(function="f"), OUTER._replace(function="main")


@pytest.mark.parametrize(
    ("location", "origins"),
    [
        ("unknown", []),
        ('"a.py":3:1', [(None, (INNER,))]),
        ('"a.py":3:1 to :19', [(None, (INNER,))]),
        ('"a.py":0:0', []),
        ('"x"', [("x", ())]),
        ('"x"("a.py":3:1)', [("x", (INNER,))]),
        ('"k"("x"("x"("a.py":3:1)))', [("k", (INNER,))]),
        ('"add"("f"("a.py":3:1 to :9))', [("add", (IN_F,))]),
        ('"jit(f)/add"("f"("a.py":3:1))', [("jit(f)/add", (IN_F,))]),
        ('"add:"("add"(callsite("f"("a.py":3:1) at "main"("b.py":9:2))))', [("add", (IN_F, IN_MAIN))]),
        ('fused["MatMul:", callsite("mm@fn"("a.py":3:1) at "b.py":9:2)]', [("mm@fn", (INNER, OUTER))]),
        ('fused<"x">["p"("a.py":3:1), "q"("b.py":9:2), "p"("a.py":3:1)]', [("p", (INNER,)), ("q", (OUTER,))]),
        ('callsite(fused["p", "q"] at "b.py":9:2)', [("p", (OUTER,)), ("q", (OUTER,))]),
        ('callsite(unknown at "b.py":9:2)', [(None, (OUTER,))]),
        (f'"node"({spell_stack([IN_F, IN_MAIN])})', [("node", (IN_F, IN_MAIN))]),
    ],
)
def test_each_kind_of_location(location, origins):
    assert list(LocationReader({}).origins(location)) == [Origin(*origin) for origin in origins]


def test_aliases_may_be_deep_circular_or_missing():
    aliases = {f"#l{n}": f'loc(callsite("a.py":{n}:1 at #l{n + 1}))' for n in range(1, 5000)}
    aliases |= {"#a": "loc(fused[#b, #gone])", "#b": 'loc(fused[#a, "b"])'}
    reader = LocationReader(aliases)
    assert [frame.line for frame in reader.origins("#l1")[0].stack[:3]] == [1, 2, 3]
    assert reader.origins("#a") == (Origin("b", ()),)


def test_an_op_is_named_by_the_users_own_line():
    module = read("""
        %0 = "x.y"() : () -> i1 loc(callsite("/env/site-packages/lib/ops.py":7:1 at #user))
        #user = loc("/home/me/train.py":24:8)
    """)
    origins, op = module.derived(Origins), find(module, "x.y")
    assert [frame.line for frame in origins.of(op)] == [7, 24]
    assert short_place(origins.line(op)) == "train.py:24"


def test_tensorflows_stacks_are_turned_round():
    main, create = SourceFrame("m.py", 30), SourceFrame("/env/site-packages/tensorflow/python/framework/ops.py", 1278)
    callee, caller = [main, SourceFrame("m.py", 7), create], [main, SourceFrame("m.py", 20), create]
    module = read(f'%0 = "x.y"() : () -> i1 loc({spell_stack([*callee, *caller])})')
    origins, op = module.derived(Origins), find(module, "x.y")
    assert [frame.line for frame in origins.of(op)] == [1278, 7, 30, 1278, 20, 30]
    assert short_place(origins.line(op)) == "m.py:7"
