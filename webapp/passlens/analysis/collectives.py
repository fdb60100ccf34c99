"""The ops that exchange data between the devices that run one program."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, data_only
from passlens.analysis.meshes import Axis, Mesh, partitioning
from passlens.analysis.sharding import Shardings
from passlens.analysis.tuples import Tuples
from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type
from passlens.registry import Seam
from passlens.wording import counted

_LONGEST_LISTING = 40
_DEEPEST_CALL = 64


class Exchange(NamedTuple):
    """A collective's kind and the devices that take part, as its attributes state them."""

    kind: str
    """In the field's usual words: `all-reduce`, `all-gather`, `reduce-scatter`, `all-to-all`, `collective-permute`."""
    groups: tuple[tuple[int, ...], ...] | None = None
    """The devices that take part together. Empty if all do, and None if that is not stated."""
    pairs: tuple[tuple[int, ...], ...] = ()
    """Instead of groups: each source with its target."""
    axes: tuple[Axis, ...] = ()
    """The mesh axes that its groups lie along."""
    global_shapes: bool = False
    """Its types are those of whole values, not of one device's piece."""

    @property
    def among(self) -> str:
        """The devices that take part, as in `model (4 devices)` or `{0,1} {2,3}`."""
        if self.pairs:
            listed = " ".join("→".join(map(str, pair)) for pair in self.pairs)
            pairs = listed if len(listed) <= _LONGEST_LISTING else counted(len(self.pairs), "pair")
            return f"{'+'.join(map(str, self.axes))} ({counted(len(self.pairs), 'pair')})" if self.axes else pairs
        sizes = {len(group) for group in self.groups or ()}
        size = counted(max(sizes), "device") if len(sizes) == 1 else ""
        if self.axes:
            return "+".join(map(str, self.axes)) + (f" ({size})" if size else "")
        if not self.groups:
            return "not stated" if self.groups is None else "all devices"
        listed = " ".join("{" + ",".join(map(str, group)) + "}" for group in self.groups)
        summed_up = counted(len(self.groups), "group") + (f" of {size}" if size else "")
        return listed if len(listed) <= _LONGEST_LISTING else summed_up


COLLECTIVES = Seam[Callable[[Module, Operation], Exchange | None]]("COLLECTIVES")
"""By a regular expression for the op's name. Of a start and its done, only the start is one."""


class Collective(NamedTuple):
    op: Operation
    exchange: Exchange
    bytes: int | None
    """Of its result on each device."""
    loops: tuple[Operation, ...]
    """Those that it runs in, through calls too, outermost first."""
    runs: int | None
    """How often one run of the program runs it; None if a loop's count is unknown, or a branch decides."""


@lru_cache(maxsize=1 << 12)
def _patterns(name: str) -> list[str]:
    return [pattern for pattern in COLLECTIVES if re.fullmatch(pattern, name)]


class Collectives:
    """Get one with `module.derived(Collectives)`."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._named: dict[Exchange, Exchange] = {}
        self._contexts: dict[Operation, tuple[tuple[Operation, ...], int | None]] = {}

    @cached_property
    def all(self) -> list[Collective]:
        """The module's collectives, in the order of the text."""
        names = {name for name in {op.name for op in self._module.operations} if _patterns(name)}
        return [found for op in self._module.operations if op.name in names and (found := self.of(op))] if names else []

    def of(self, op: Operation) -> Collective | None:
        patterns = _patterns(op.name)
        exchange = COLLECTIVES[patterns[-1]](self._module, op) if patterns else None
        if exchange is None:
            return None
        if exchange not in self._named:
            self._named[exchange] = self._with_axes(exchange)
        return Collective(op, self._named[exchange], self._bytes(op, exchange), *self._context(op, 0))

    def _with_axes(self, exchange: Exchange) -> Exchange:
        def axes(mesh: Mesh) -> tuple[Axis, ...] | None:
            if not exchange.pairs:
                return mesh.axes_within(exchange.groups or ())
            devices = range(mesh.count)
            if not all(len(pair) == 2 and pair[0] in devices and pair[1] in devices for pair in exchange.pairs):
                return None
            along = ((Axis(name), mesh.positions([Axis(name)])) for name, _ in mesh.axes)
            return tuple(axis for axis, at in along if at and any(at[a] != at[b] for a, b in exchange.pairs)) or None

        return exchange._replace(axes=self._module.derived(partitioning).agreed(axes) or exchange.axes)

    def _bytes(self, op: Operation, exchange: Exchange) -> int | None:
        module = self._module
        end = done_of(module, op) if op.traits.starts else op
        values = data_only(op.operands if exchange.kind == "send" else end.results if end else ())
        sizes = [self._piece(value, exchange) for value in module.derived(Tuples).flat(values)]
        return sum(size or 0 for size in sizes) if sizes and None not in sizes else None

    def _piece(self, value: Value, exchange: Exchange) -> int | None:
        if not exchange.global_shapes:
            return parse_type(value.type).bytes
        shapes = self._module.derived(Shardings).shapes(value)
        return shapes[1].bytes if shapes else None

    def _context(self, op: Operation, depth: int) -> tuple[tuple[Operation, ...], int | None]:
        """The loops around the op, following each function's first caller; and how often it runs, over all callers."""
        function = self._module.function_of(op)
        around = [outer for outer in op.ancestors() if outer.traits.flow][::-1]
        loops = tuple(outer for outer in around if outer.traits.is_loop)
        runs = _product([_trips(outer, None) for outer in around])
        if function is None or function.op is None:
            return loops, runs
        if function.op not in self._contexts:
            self._contexts[function.op] = (), None  # What a function that calls itself finds.
            callers = self._module.derived(Calls).callers.get(function, []) if depth < _DEEPEST_CALL else None
            outer_loops: tuple[Operation, ...] = ()
            counts: list[int | None] = [] if callers else [None if callers is None else 1]
            for caller, role in callers or ():
                its_loops, its_runs = self._context(caller, depth + 1)
                outer_loops = outer_loops or ((*its_loops, caller) if caller.traits.is_loop else its_loops)
                counts.append(_product([its_runs, _trips(caller, role)]))
            self._contexts[function.op] = outer_loops, None if None in counts else sum(n or 0 for n in counts)
        outer_loops, outer_runs = self._contexts[function.op]
        return (*outer_loops, *loops), _product([outer_runs, runs])


def _trips(op: Operation, role: str | None) -> int | None:
    """How often the op runs one of its bodies."""
    flow = op.traits.flow
    if flow is None or flow.kind == "call":
        return 1
    trips = flow.trips(op) if flow.trips else None
    return None if trips is None else trips + (role == "cond")


def _product(factors: list[int | None]) -> int | None:
    return None if None in factors else math.prod(factor or 0 for factor in factors)


def done_of(module: Module, start: Operation) -> Operation | None:
    """The op that finishes what this one starts; None if it is not in the same function."""
    passed, flow = [start], module.derived(Dataflow)
    while passed[-1].traits.continues != "done":
        users = (user for value, user in flow.users(passed[-1]) if user.traits.continues and value is user.operands[0])
        following = next((user for user in users if user not in passed), None)
        if following is None:
            return None
        passed.append(following)
    return passed[-1]


def start_of(op: Operation) -> Operation | None:
    """The op that began what this one updates or finishes; None if it is not in the same function."""
    passed = {op}
    while op.traits.continues and op.operands and (earlier := op.operands[0].owner) and earlier not in passed:
        passed.add(op := earlier)
    return op if op.traits.starts and len(passed) > 1 else None
