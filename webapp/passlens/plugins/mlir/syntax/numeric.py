"""arith, math, complex, index, quant and llvm's constant: ops on scalars, or on each element."""

from __future__ import annotations

from passlens.plugins.mlir.reader.syntax import (
    Clause,
    CustomForm,
    Dialect,
    Syntax,
    Types,
    attribute,
    boolean_like,
    each,
    fixed,
    outputs,
    trailing,
)


def _comparison(predicates: str) -> Syntax:
    names = predicates.split()
    predicate = Clause(rf'^"?({"|".join(names)})"?,', lambda name: {"predicate": f"{names.index(name)} : i64"})
    return Syntax(lambda written: [boolean_like(type) for type in written.listed], [predicate, *_FLAGS])


def _constant_type(written: CustomForm) -> Types:
    return ["i1"] if written.text in ("true", "false") else written.listed


def _with_overflow(written: CustomForm) -> Types:
    return written.listed if len(written.listed) == 2 else ()


def _component(written: CustomForm) -> Types:
    return [type[len("complex<") : -1] for type in written.listed if type.startswith("complex<")]


_FLAGS = [
    attribute("fastmath", r"\bfastmath ?<([\w, ]*)>", "#arith.fastmath<{}>"),
    attribute("overflowFlags", r"\boverflow ?<([\w, ]*)>", "#arith.overflow<{}>"),
]
_ELEMENTWISE = Syntax(trailing, _FLAGS)
CONSTANT = Syntax(_constant_type, value="value")
COMPARISONS = {
    "cmpi": _comparison("eq ne slt sle sgt sge ult ule ugt uge"),
    "cmpf": _comparison("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
}
_CLASSIFICATION = Syntax(lambda written: [boolean_like(type) for type in written.listed], _FLAGS)

LLVM = Dialect({"mlir.constant": Syntax(trailing, [attribute("value", r"^\((.*)\)$")])})
ARITH = Dialect({"": _ELEMENTWISE, "constant": CONSTANT, "addui_extended": Syntax(_with_overflow), **COMPARISONS})
MATH = Dialect(
    {
        "": _ELEMENTWISE,
        "fpowi": Syntax(lambda written: written.listed[:1], _FLAGS),
        **each("isnan isinf isfinite isnormal", _CLASSIFICATION),
    }
)
COMPLEX = Dialect(
    {
        "": _ELEMENTWISE,
        "powi": Syntax(lambda written: written.listed[:1], _FLAGS),
        **each("abs re im angle", Syntax(_component, _FLAGS)),
        "constant": Syntax(trailing, [attribute("value", r"(\[.*\])")]),
        **each("eq neq", Syntax(fixed("i1"))),
    }
)
INDEX = Dialect(
    {
        "": Syntax(fixed("index")),
        **each("cmp bool.constant", Syntax(fixed("i1"))),
        **each("casts castu", Syntax(outputs)),
    }
)
QUANT = Dialect(each("qcast dcast scast", Syntax(outputs)))
