"""The traits of MLIR's upstream dialects, and the conventions that every dialect follows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from passlens.ir import Operation, Value
from passlens.ir.model import walk
from passlens.ir.traits import Flow, Kind, Traits
from passlens.plugins.mlir.ranges import affine_range, written_range
from passlens.wording import first_few

ANY_DIALECT = {
    r"(.*\.)?(func|function)": Traits(function=True),
    r"(.*\.)?([yY]ield|return|condition|module_terminator)": Traits(terminator=True),
    r"(.*\.)?(const|constant)": Traits(constant=True),
    "call": Traits(flow=Flow("call", callees={"callee": ""})),
}
BUILTIN = {"module": Traits(module=True)}
CIRCT = {"output": Traits(terminator=True)}
MEMREF = {"alloca_scope": Traits(flow=Flow("call"))}
SHAPE = {
    "const_shape|const_size": Traits(constant=True),
    "assuming": Traits(flow=Flow("call", leading=1)),
    "assuming_yield": Traits(terminator=True),
}


def _body_arguments(op: Operation) -> Sequence[Value]:
    return op.regions[0].blocks[0].arguments if op.regions and op.regions[0].blocks else ()


def _shared_outputs(forall: Operation) -> list[list[Value | Operation]]:
    """A result is a shared output, after the ops in `in_parallel` have written into it."""
    arguments = _body_arguments(forall)
    writers = [op for end in forall.children()[-1:] for op in end.children()]
    return [
        [op for op in writers if shared in op.operands[1:2]] or [shared]
        for shared in arguments[max(0, len(arguments) - len(forall.results)) :]
    ]


def _reductions(parallel: Operation) -> list[list[Value | Operation]]:
    """A result is its initial value reduced with one operand of `scf.reduce`, of which old MLIR has several."""
    reducers = [op for op in parallel.children() if op.name == "scf.reduce" for _ in op.operands]
    initial = parallel.operands[max(0, len(parallel.operands) - len(parallel.results)) :]
    return [[reducer, value] for reducer, value in zip(reducers, initial, strict=False)]


def _all_arguments(op: Operation) -> int:
    return len(_body_arguments(op))


def _switch_values(op: Operation) -> list[str]:
    return re.findall(r"-?\d+", op.attributes.get("cases", "").partition(":")[2])


_FOR = Flow("while", ("body",), leading=None, counters=1, bounds=written_range)
_AFFINE_FOR = _FOR._replace(bounds=affine_range)
_IF = Traits(flow=Flow("cond", ("true", "false"), leading=None))
SCF = {
    "for": Traits(flow=_FOR),
    "if": _IF,
    "while": Traits(flow=Flow("while", ("cond", "body"))),
    "index_switch": Traits(flow=Flow("case", ("default",), leading=1, cases=_switch_values)),
    "execute_region": Traits(flow=Flow("call")),
    "parallel": Traits(flow=_FOR._replace(counters=_all_arguments, sources=_reductions)),
    "forall|foreach_thread": Traits(
        flow=Flow(
            "while",
            ("body",),
            leading=None,
            counters=lambda op: _all_arguments(op) - len(op.results),
            bounds=written_range,
            sources=_shared_outputs,
        )
    ),
}
AFFINE = {
    "for": Traits(flow=_AFFINE_FOR),
    "if": _IF,
    "parallel": Traits(flow=_AFFINE_FOR._replace(counters=_all_arguments)),
}

_SCALAR_SUFFIX = re.compile(r"(?<=[a-z]{3})(?:f|[su]?i)$")
_MOST_IN_TITLE = 3


def _payload(generic: Operation) -> list[str]:
    """What the body computes, as `add` for `arith.addf`."""
    ops = (op for op in walk(generic.children()) if not (op.traits.terminator or op.traits.constant))
    names = (op.name.partition(".") for op in ops if op.name != "linalg.index")
    return [_SCALAR_SUFFIX.sub("", name) if dialect == "arith" else name for dialect, _, name in names]


def _generic_kind(generic: Operation) -> Kind:
    payload = _payload(generic)
    if "reduction" in generic.attributes.get("iterator_types", ""):
        contracts = [name for name in payload if name not in ("ext", "trunc")] == ["mul", "add"]
        return "matrix or convolution" if contracts else "reduction"
    return "elementwise" if payload else "shape or layout"


def _generic_title(generic: Operation) -> str:
    names, kind = list(dict.fromkeys(_payload(generic))), _generic_kind(generic)
    if kind == "matrix or convolution":
        return "contraction"
    listed = first_few(names, _MOST_IN_TITLE)
    return f"reduce {listed}".strip() if kind == "reduction" else listed or "copy"


LINALG = {"generic": Traits(title=_generic_title, kind=_generic_kind)}
