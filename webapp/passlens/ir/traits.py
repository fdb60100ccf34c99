"""Traits: what an op or an attribute is to the analyses. Plugins give them, so that the core knows no op by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from passlens.registry import Seam

if TYPE_CHECKING:
    from passlens.ir.model import Block, Operation, Value

Wrapper = Literal["island", "launch", "cluster", "replicate", "parallel", "graph"]
Gate = Literal["enter", "exit", "switch", "merge", "next", "condition", "trigger"]
Kind = Literal[
    "input or constant",
    "control flow",
    "quantization",
    "transfer",
    "variable or memory",
    "matrix or convolution",
    "reduction",
    "shape or layout",
    "elementwise",
    "other",
]

Wire = tuple["Value | Operation", "Value"]
"""A source, and the body's argument or the op's result that it feeds. An op stands for what it writes in place."""


class Flow(NamedTuple):
    """How a loop, branch or call runs its bodies, which are its regions or else the functions that it names.

    Control tokens are left out of every count.
    """

    kind: Literal["while", "cond", "case", "call"]
    roles: tuple[str, ...] = ()
    """What each body is, by its place: `cond`, `body`, `true`, `false`. Later ones are numbered."""
    callees: Mapping[str, str] = MappingProxyType({})
    """The attributes that name its functions, each with the function's role, or empty for the role of its place."""
    leading: int | None = 0
    """How many operands, such as a predicate or bounds, come ahead of those handed on. None: all the extra ones."""
    trailing: int = 0
    """How many come after those."""
    one_each: bool = False
    """Each branch gets an operand of its own, instead of all of them."""
    counters: int | Callable[[Operation], int] = 0
    """How many of the body's first arguments no operand feeds."""
    bounds: Callable[[Operation, Sequence[str], Sequence[str]], str | None] | None = None
    """A counted loop's range in words, from the names of its counters and of its leading operands."""
    captures: bool = False
    """A loop's last operands may have no arguments. Its regions use them as they are, and they are its last results."""
    sliced: Callable[[Operation], int] | None = None
    """How many of the body's last arguments get a slice of their operand in each iteration, and no next value."""
    condition: int | None = None
    """In a loop with no `cond` body, which of the values that the body hands back says whether to go on."""
    trips: Callable[[Operation], int | None] | None = None
    """How often a loop runs its body, where the IR states that."""
    cases: Callable[[Operation], Sequence[str]] | None = None
    """The value that selects each numbered body, where that is not its place."""
    sources: Callable[[Operation], Sequence[Sequence[Value | Operation]]] | None = None
    """What each result comes from, where no terminator hands it back."""
    wiring: Callable[[Operation, Block], Iterable[Wire]] | None = None
    """For a branch or call that does not hand values over by their places: all that enters and leaves one body."""

    def role(self, op: Operation, index: int) -> str:
        roles = (*self.roles, *(self.cases(op) if self.cases else ()))
        return roles[index] if index < len(roles) else str(index)


class Channel(NamedTuple):
    """What pairs a send with its receive. Devices are canonical names, or empty if not stated."""

    name: str
    sender: str
    receiver: str


@dataclass(frozen=True, eq=False, repr=False)
class Traits:
    """An op with none of these is a plain node, and its regions are plain boxes."""

    canonical: str = ""
    """Its name in whichever dialect or format it is written, where several spell one op. Defaults to its name."""
    title: Callable[[Operation], str | None] | None = None
    """What to call it in a drawing, where its name says too little."""
    kind: Kind | Callable[[Operation], Kind] = "other"
    refined: Callable[[Operation], Traits] | None = None
    """Further traits that depend on its attributes or operands. Its reader adds them once it has read the op."""
    constant: bool = False
    identity: bool = False
    """Each result is the operand at the same place."""
    broadcasts: bool = False
    """It only repeats its one operand to fill a shape."""
    infix: Callable[[Operation], str | None] | None = None
    """For a comparison, its sign; for what joins two, `and` or `or`."""
    no_op: bool = False
    """It computes nothing, and only orders other ops."""

    module: bool = False
    """It only holds functions and other symbols."""
    function: bool = False
    anonymous: bool = False
    """It is a function even with no symbol."""
    inferred: bool = False
    """No table says that it is a function; its reader judged so from its symbol, arguments and body."""
    declaration: bool = False
    """It has a symbol and a region with arguments, but must not be taken for a function."""
    entry: bool = False
    """It is the function that a program starts from."""
    parameter: Callable[[Operation], int] | None = None
    """Which of its function's arguments it stands for, in formats that declare arguments as ops."""
    terminator: bool = False
    """It hands its operands out of its block, and computes nothing."""
    unordered: bool = False
    """The order of the ops in its regions means nothing."""
    flow: Flow | None = None
    fused: bool = False
    """It is a call that is one op to its compiler, so it is drawn as a node that opens in place."""
    packs: bool = False
    """Its result is the tuple of its operands."""
    picks: Callable[[Operation], int] | None = None
    """Which member of its one operand, a tuple, its result is."""
    starts: bool = False
    """It begins work that goes on while other ops run."""
    continues: Literal["update", "done"] | None = None
    """Its first operand comes from the op that began such work, or from an update of it."""
    calls_by_name: bool = False
    """If a function has the op's canonical name, the op calls it."""

    wrapper: Wrapper | None = None
    """It computes nothing: its results are what its terminators are given. A `graph` gets no box."""
    places: bool = False
    """Though it is no wrapper, the ops in its regions run on its device."""
    own_token: bool = False
    """Its control result orders the op as a whole, and is never handed through a terminator."""
    replicas: Callable[[Operation], int] | None = None
    device_aliases: Callable[[Operation], Mapping[str, Sequence[str]]] | None = None
    """Names that, inside a replicate, stand for one device for each replica."""

    gate: Gate | None = None
    """Its part in control flow that is written as dataflow, with no regions or functions."""
    frame: Callable[[Operation], str] | None = None
    """The name of the loop that an `enter` gate leads into."""
    scope: Callable[[str], str] | None = None
    """From a gate's name, the name scope of its loop or branch, where that is not all but the last part."""
    output: Callable[[Value], int] | None = None
    """Which side of a `switch` gate a value is on, where that is not its place among the results."""
    many_sided: bool = False
    """A `switch` gate that is a case, not a cond."""
    half: Literal["source", "sink"] | None = None
    """A `next` gate may be written as two ops. The sink's first operand is a token from the source."""

    moves: bool = False
    """It brings its first operand to the device that it is placed on."""
    sends: Callable[[Operation], Channel] | None = None
    receives: Callable[[Operation], Channel] | None = None

    reshards: Callable[[Operation], bool] | None = None
    """Whether its result is its operand, perhaps spread over the devices in another way."""

    variable: Callable[[Operation], tuple[str, str]] | None = None
    """It gives a handle to a variable. Handles with the same container and name, if not empty, are one variable."""
    hands_on: bool = False
    """If an operand is a variable's handle, so is its result."""
    reads: bool = False
    """It reads the variables among its operands."""
    loads: bool = False
    """It does nothing but give the value of its one variable."""
    writes: int = 0
    """How many of its first operands are variables that it writes. It reads any others."""

    @property
    def is_loop(self) -> bool:
        return self.flow is not None and self.flow.kind == "while"

    @property
    def is_loop_or_branch(self) -> bool:
        return self.flow is not None and self.flow.kind != "call"

    def __or__(self, other: Traits) -> Traits:
        """These traits, with all that the other states."""
        if other is NO_TRAITS or self is NO_TRAITS:
            return self if other is NO_TRAITS else other
        merged, defaults = copy(self), vars(NO_TRAITS)  # `replace` takes five times as long, with so many fields.
        vars(merged).update({name: value for name, value in vars(other).items() if value != defaults[name]})
        return merged


NO_TRAITS = Traits()

Table = Mapping[str, Traits] | Callable[[str], Traits]
"""From a regular expression for ops' names, without their dialect, to traits. All that match apply, in order."""

TRAITS = Seam[Table]("TRAITS")
"""By dialect. The tables under `*` apply to every op, and those under `*.*` to every op written with its dialect."""


@lru_cache(maxsize=1 << 14)
def traits_of(name: str, dialect: str = "") -> Traits:
    """`dialect` is for formats whose ops are written without one."""
    prefix, dot, rest = name.partition(".")
    keys, short = (("*", dialect), name) if dialect or not dot else (("*", "*.*", prefix), rest)
    traits = Traits(canonical=name)
    for table in (table for key in keys for table in TRAITS.every(key)):
        traits |= table(short) if callable(table) else matching(table, short)
    return traits


def matching(table: Mapping[str, Traits], name: str) -> Traits:
    return reduce(or_, (traits for pattern, traits in table.items() if re.fullmatch(pattern, name)), NO_TRAITS)


class AttributeTraits(NamedTuple):
    """What an attribute says, whichever op or argument bears it. Each function is given the attribute's value."""

    device: Callable[[str], str | None] | None = None
    """The op's own device, as written."""
    signature_device: Callable[[str], str | None] | None = None
    """The device of a function's whole body, or of an argument."""
    pending_device: Callable[[str], str | None] | None = None
    """The type of device that a cluster is meant for, before it has one."""
    colocation: Callable[[str], Sequence[str]] | None = None
    """The names of the ops that must share its device."""
    cluster: str = ""
    """Ops with the same value are one cluster of this kind, which is not a region yet."""
    name: Callable[[str], str | None] | None = None
    """The name of an argument or of a function's result."""
    signature: Callable[[str], tuple[Sequence[str], Sequence[str]]] | None = None
    """The names of a function's inputs and outputs. Such a function is a likely entry."""
    exported_as: Callable[[str], Sequence[str]] | None = None
    initializer: bool = False
    """The function only sets up state, and is a poor one to open first."""


ATTRIBUTES = Seam[AttributeTraits]("ATTRIBUTES")
"""By the attribute's name. Where two say the same thing of one op, the one that is listed first wins."""
