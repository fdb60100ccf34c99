"""What HLO's instructions are to the analyses, and what to call them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from passlens.analysis.collectives import start_of
from passlens.analysis.kinds import kind_of
from passlens.ir import Operation
from passlens.ir.traits import Flow, Kind, Traits, traits_of
from passlens.plugins.xla.hlo.tokens import numbers, unescape
from passlens.wording import first_few

Computations = Mapping[str, Operation]
_MOST_IN_TITLE = 3
_WEIGHT: dict[Kind, int] = {"matrix or convolution": 0, "transfer": 1, "reduction": 2, "other": 3, "elementwise": 4}
"""Which of a fusion's instructions say most about it."""
_MOVES_DATA = frozenset({"gather", "scatter", "dynamic-slice", "dynamic-update-slice", "concatenate", "transpose"})
_SAYS_LITTLE = frozenset({"broadcast", "bitcast", "reshape", "convert", "copy", "iota"})


def _number(key: str, op: Operation) -> int:
    return next(iter(numbers(op.attributes.get(key, ""))), -1)


def _target(op: Operation) -> str | None:
    target = unescape(op.attributes.get("custom_call_target", ""))
    return f"{target}-start" if target and op.traits.starts else target or None


def _custom_kind(op: Operation) -> Kind:
    target = (_target(op) or "").lower()
    return "matrix or convolution" if any(word in target for word in ("gemm", "matmul", "$conv", "fmha")) else "other"


def _trips(op: Operation) -> int | None:
    count = re.search(r"known_trip_count\W+n\W+(\d{1,18})", op.attributes.get("backend_config", ""))
    return int(count[1]) if count else None


_BRANCHES = {"branch_computations": "", "true_computation": "true", "false_computation": "false"}
_IF = Flow("cond", ("true", "false"), _BRANCHES, leading=1, one_each=True)

HLO = {
    "function": Traits(function=True),
    "return": Traits(terminator=True),
    "parameter": Traits(parameter=partial(_number, "parameter_number"), kind="input or constant"),
    "constant": Traits(constant=True),
    "tuple": Traits(packs=True),
    "get-tuple-element": Traits(picks=partial(_number, "index")),
    "while": Traits(flow=Flow("while", ("cond", "body"), {"condition": "cond", "body": "body"}, trips=_trips)),
    "copy": Traits(reshards=lambda op: True),
    "custom-call": Traits(reshards=lambda op: _target(op) == "Sharding"),
    "conditional": Traits(flow=_IF._replace(kind="case", roles=())),
    "call": Traits(flow=Flow("call", callees={"to_apply": ""})),
    "fusion": Traits(flow=Flow("call", callees={"calls": ""}), fused=True),
    "compare": Traits(title=lambda op: f"compare {op.attributes.get('direction', '')}".strip()),
    "custom-call(-start)?": Traits(title=_target, kind=_custom_kind),
    "bitcast|dynamic-update-slice": Traits(kind="shape or layout"),
    "ragged-dot|scaled-dot|triangular-solve|cholesky": Traits(kind="matrix or convolution"),
    "select-and-scatter": Traits(kind="reduction"),
    "shift-.*|is-finite|logistic|atan2|cbrt|popcnt|count-leading-zeros|real|imag|complex|reduce-precision": Traits(
        kind="elementwise"
    ),
    "partition-id|replica-id": Traits(kind="input or constant"),
    "(ragged-)?(all-(reduce|gather|to-all)|reduce-scatter|collective-.*)(-start|-update|-done)?": Traits(
        kind="transfer"
    ),
    ".*-start|send|recv": Traits(starts=True),
    "(?!dynamic).*-update": Traits(continues="update"),
    ".*-done": Traits(continues="done"),
}


def as_if(conditional: Traits) -> Traits:
    """A conditional whose selector is a truth value takes its first branch if that is true."""
    return replace(conditional, flow=_IF)


class ModuleTraits(dict[str, Traits]):
    """Traits by opcode. An instruction that names a computation is titled by it, so its traits belong to one module."""

    def __init__(self, computations: Computations) -> None:
        self._computations = computations

    def __missing__(self, opcode: str) -> Traits:
        traits, computations = traits_of(opcode, "hlo"), self._computations
        if opcode in ("fusion", "fusion-start", "async-start"):
            title, kind = partial(_fusion_title, computations), partial(_fusion_kind, computations)
            traits = replace(traits, title=title, kind=kind, infix=partial(_fusion_sign, computations))
        elif opcode in ("async-update", "async-done"):
            traits = replace(traits, title=_title_of_start, kind=_kind_of_start)
        elif not traits.title and not traits.flow:
            traits = replace(traits, title=partial(_with_reducer, computations))
        self[opcode] = traits
        return traits


def _computing_ops(computations: Computations, op: Operation) -> Iterator[Operation]:
    """The instructions that compute something in the computations that it names, and in the fusions among those."""
    pending, seen = [op], set()
    while pending:
        for _, name in pending.pop().symbols:
            if name in computations and name not in seen:
                seen.add(name)
                for inner in computations[name].children():
                    traits = inner.traits
                    if traits.fused:
                        pending.append(inner)
                    elif not (traits.parameter or traits.constant or traits.terminator or traits.packs or traits.picks):
                        yield inner


def _weight(op: Operation) -> float:
    return 6 if op.name in _SAYS_LITTLE else 3.5 if op.name in _MOVES_DATA else _WEIGHT.get(kind_of(op), 5)


def _fusion_kind(computations: Computations, fusion: Operation) -> Kind:
    plain = (op for op in _computing_ops(computations, fusion) if not op.traits.starts)
    main = min(plain, key=_weight, default=None)
    return kind_of(main) if main else "other"


def _fusion_title(computations: Computations, fusion: Operation) -> str | None:
    """The fusion's instructions, the most important first, as in `dot, add, tanh`."""
    ops = sorted((op for op in _computing_ops(computations, fusion) if not op.traits.starts), key=_weight)
    telling = [op for op in ops if op.name not in _SAYS_LITTLE] or ops
    names = list(dict.fromkeys(_target(op) or op.name for op in telling))
    return first_few(names, _MOST_IN_TITLE) or None


def _title_of_start(op: Operation) -> str | None:
    start = start_of(op)
    return start.traits.title(start) if start and start.traits.title else None


def _kind_of_start(op: Operation) -> Kind:
    return kind_of(start) if (start := start_of(op)) else "other"


def _fusion_sign(computations: Computations, fusion: Operation) -> str | None:
    """The sign of a fusion that only compares its operands, as a loop's condition often does."""
    match list(islice(_computing_ops(computations, fusion), 2)):
        case [op] if op.traits.infix and op.parent and op.parent.label == fusion.symbols[0][1]:
            givers = (value.owner for value in op.operands)
            numbers = [one.traits.parameter(one) if one and one.traits.parameter else None for one in givers]
            return op.traits.infix(op) if numbers == [0, 1] else None
    return None


def _with_reducer(computations: Computations, op: Operation) -> str | None:
    """The op's name with its reducer's, as in `reduce maximum`."""
    if not op.symbols or op.symbols[0][0] not in ("to_apply", "select"):
        return None
    steps = _computing_ops(computations, op)
    named = (
        f"compare {step.attributes['direction']}" if "direction" in step.attributes else step.name for step in steps
    )
    words = list(dict.fromkeys(named))
    if not words:
        return f"{op.name} overwrite" if op.name == "scatter" and op.symbols[0][1] in computations else None
    return f"{op.name} {first_few(words, 2)}"
