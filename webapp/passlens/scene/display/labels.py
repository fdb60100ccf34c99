"""What is written on nodes, pins, badges and groups. Each label is for one side of a diff, and true of that side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from passlens.analysis.calls import Calls, devices_reached
from passlens.analysis.dataflow import data_only
from passlens.analysis.kinds import title_of
from passlens.analysis.names import Names, is_empty_scope
from passlens.analysis.rendezvous import other_device
from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type
from passlens.scene.annotations import NODE_LINES
from passlens.scene.display.palette import NEUTRAL, Palette, Tally, legend_key, main_type
from passlens.scene.display.shapes import Shape
from passlens.scene.folding.scopes import common
from passlens.scene.folding.titles import describe
from passlens.scene.graph.boxes import Box, reducer_word
from passlens.scene.graph.naming import constant_value, distinct_name, name_of, op_title
from passlens.scene.graph.sides import move_between_functions
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.model import Label
from passlens.scene.subject import OpOrArg, Subject
from passlens.wording import counted, head, tail

WIDEST = 32
_MOST_LINES = 5
_SAMPLE = 2000
_SAY_CONTENTS = ("island", "launch", "cluster", "branch", "block", "marked")
_SAY_DEVICES = ("while", "cond", "case", "island")


def short_type(text: str | None) -> str:
    """Nothing for a type of unknown rank, which says too little to be worth the room."""
    type = parse_type(text)
    return "" if type.shape is None else head(type.short, WIDEST)


def symbol(name: str) -> str:
    return f"@{tail(name, WIDEST)}"


class Labels:
    def __init__(self, palette: Palette, modules: Iterable[Module]) -> None:
        self._palette = palette
        dialects = {module.derived(_main_dialect) for module in modules}
        self._understood = dialects.pop() if len(dialects) == 1 else ""
        """The prefix that goes without saying. Where a pass changed the dialect, none does."""
        self.categories: set[str] = set()
        """All that any label was coloured for, so that the legend explains each."""

    def coloured(self, label: Label, trace: Trace, item: OpOrArg) -> Label:
        categories = self._palette.categories(trace.module, item)
        self.categories.update(categories)
        return label._replace(colour=self._palette.colour(categories[0]), legend=tuple(map(legend_key, categories)))

    def node(self, shape: Shape, trace: Trace, item: OpOrArg, scope: tuple[str, ...]) -> Label:
        """`scope` is the part of its name that its neighbours share."""
        name, placement = name_of(trace.module, item), trace.placements.of(item)
        if isinstance(item, Operation) and item.traits.parameter and item.results and trace.pins:
            name = trace.module.derived(Names).of_argument(item.results[0]) or name
            label = Label(tail(name or item.name, 40), left=_results(item))
        elif isinstance(item, Value):
            is_enough = trace.pins and name == distinct_name(trace.module, item)
            prefix = f"{item.name} " if name and name != item.name and len(item.name) < 10 and not is_enough else ""
            lines: tuple[str, ...] = ("not defined in this input",) if item.owner is None else ()
            label = Label(tail(name or item.name, 40), prefix, lines, short_type(item.type))
        else:
            prefix, title = op_title(item)
            prefix = "" if prefix == self._understood else prefix
            shown = _short_name(trace, item, name, scope)
            lines = (*([shown] if shown and shown != title else ()), *self._remarks(shape, trace, item))
            label = Label(head(title, 40), prefix, lines, _results(item))
        added = (NODE_LINES[key](trace.module, item) for key in NODE_LINES)
        lines = _at_most([*label.lines, *(head(line, 56) for line in added if line)])
        box = shape.parent and shape.parent.box
        is_said_by_box = box and (box.kind == "device" or (placement.origin != "function" and placement.holder))
        right = self._amount(trace, [item]) or ("" if is_said_by_box else self._palette.device_text(placement))
        island = isinstance(item, Operation) and trace.island_of(item) and "an island of one op"
        facts = (f"{item.name} {name or ''}".strip(), main_type(item), ", ".join(placement.devices), island)
        label = label._replace(lines=lines, right=head(right, WIDEST), tooltip=_tooltip(*facts))
        return self.coloured(label, trace, item)

    def pin(self, shape: Shape, trace: Trace, pin: Pin, plumbing: Iterable[tuple[Trace, Vertex]]) -> Label:
        """It names its device only if its ops do not all lie on one, or if no box says which."""
        parts = [(one, own) for one, own in plumbing if one.side == trace.side and not isinstance(own, Pin)]
        ops = [own for _, own in parts if isinstance(own, Operation) and not own.traits.terminator]
        tally = self._palette.tally(trace.module, ops)
        names = Counter(own.name if isinstance(own, Operation) else "argument" for _, own in parts)
        listed = ", ".join(name + f" ×{count}" * (count > 1) for name, count in names.items())
        devices = dict.fromkeys(filter(None, (self._palette.device_text(trace.placements.of(op)) for op in ops)))
        type = pin.value.type if pin.value else None
        label = Label(
            head(pin.title, 64),
            prefix=_keyword(shape, pin),
            left=short_type(type) if pin.role != "next" else "",
            right=head(", ".join(devices), WIDEST) if len(devices) > 1 else "",
            tooltip=_tooltip(pin.title, pin.value and pin.value.name, type, listed, ", ".join(devices)),
        )
        if not self._palette.is_by_device or not devices:
            return label._replace(colour=NEUTRAL)
        placed = [entry for entry in self._palette.legend(tally.counts) if entry.colour != NEUTRAL]
        self.categories.update(entry.title for entry in placed)
        mix = tuple((entry.colour, entry.count) for entry in placed) if len(placed) > 1 else ()
        return label._replace(colour=placed[0].colour, legend=tuple(entry.key for entry in placed), mix=mix)

    def function(self, shape: Shape, trace: Trace, name: str) -> Label:
        subject = shape.graph.subject
        function = getattr(subject.versions[name], trace.side)
        changes = f"{subject.changes[name]:,} differ" if subject.changes[name] else ""
        return Label(tail(name, 48), left=counted(function.size, "op"), right=changes, tooltip=name, colour=NEUTRAL)

    def badge(self, trace: Trace, item: OpOrArg, title: str) -> Label:
        devices = ", ".join(trace.placements.of(item).devices)
        tooltip = _tooltip(item.name, name_of(trace.module, item), main_type(item), devices)
        return self.coloured(Label(title, right=self._amount(trace, [item]), tooltip=tooltip), trace, item)

    def closed_op(self, shape: Shape, trace: Trace, op: Operation, count: int, scope: tuple[str, ...]) -> Label:
        """A call, or an op with regions, looks like its node while it is closed."""
        label, callees = self.node(shape, trace, op, scope), trace.module.derived(Calls).callees.get(op, [])
        named = [f"{one.role}: " * (len(callees) > 1) + symbol(one.name) for one in callees if one.function]
        assert shape.box
        own = title_of(op)
        if op.traits.fused or (own and (op.regions or (len(callees) == 1 and callees[0].name.endswith(own)))):
            return label
        if word := reducer_word(shape.box):
            return label._replace(title=f"{label.title} {word}")
        if shape.box.kind == "call" and len(named) == 1:  # The callee says more than the op's own name.
            stem = callees[0].name.rstrip("_.0123456789")[-12:]
            lines = tuple(line for line in label.lines if not (len(stem) > 3 and line.rstrip(")").endswith(stem)))
            return label._replace(title=named[0], prefix=f"{label.title} ", lines=lines)
        title, prefix = (shape.box.title, "") if shape.box.kind in _SAY_DEVICES else (label.title, label.prefix)
        inside = [f"{counted(count, 'op')} inside"] if count > 2 and op.regions else []
        return label._replace(title=title, prefix=prefix, lines=_at_most([*label.lines, *named, *inside]))

    def with_total(self, label: Label, trace: Trace, op: Operation, inside: Tally) -> Label:
        """On a scale, a closed op has the amount and the colour of itself and its regions together."""
        palette = self._palette
        tally = palette.add_up([palette.tally(trace.module, [op]), inside])
        if not palette.colouring.scale or tally.total is None:
            return label
        (category,) = palette.categories_of(tally.total)
        self.categories.add(category)
        legend = tuple(map(legend_key, dict.fromkeys((category, *tally.counts))))
        return label._replace(right=palette.amount(tally), colour=palette.colour(category), legend=legend)

    def group(
        self, shape: Shape, trace: Trace, owner: Operation | None, tally: Tally, count: int, condition: str | None
    ) -> Label:
        box, palette = shape.box, self._palette
        assert box
        title, lines = box.title, [head(box.note, 48)] if box.note else []
        if not shape.is_open and box.kind in _SAY_CONTENTS and count:
            lines.append(describe(box.children))
        if owner and trace.module.generated_labels and owner.label and not title.endswith(f" {owner.label}"):
            lines.insert(0, tail(owner.label, WIDEST))
        if owner and (flow := owner.traits.flow) and flow.trips and (trips := flow.trips(owner)) is not None:
            lines.append(counted(trips, "time"))
        placement = trace.placements.of(owner) if owner else None
        prefix = ""
        if owner and (box.kind == "region" or owner.traits.fused):
            prefix, title = op_title(owner)
        elif len(box.callees) == 1 and box.kind == "call":
            prefix, title = f"{title} ", symbol(box.callees[0].name)
        places = box.kind in ("launch", "cluster") or (box.kind == "region" and owner and owner.traits.places)
        if placement and places and (device := palette.device_text(placement)):
            title += f" on {placement.describe() if placement.pending else device}" + " (virtual)" * placement.virtual
        size = counted(count, "op") if count or shape.is_open else counted(len(box.members), "value")
        entries = palette.legend(tally.counts)
        listed = (f"{entry.label}: {entry.count:,}" for entry in entries)
        full = "/".join(box.scope) if box.kind == "scope" else f"{prefix}{title}"
        tooltip = _tooltip(full, owner and owner.name, box.note, size, *listed)
        label = Label(head(title, 64), prefix, tuple(lines), size, palette.amount(tally), tooltip)
        if shape.is_open:
            label = label._replace(condition=condition or "") if box.kind == "while" else label
            return self._open_box(label, box, trace, owner, tally)
        mix, legend = tuple((one.colour, one.count) for one in entries), tuple(one.key for one in entries)
        return label._replace(right=label.right or self._devices(tally, 1), mix=mix, legend=legend)

    def _open_box(self, label: Label, box: Box, trace: Trace, owner: Operation | None, tally: Tally) -> Label:
        palette = self._palette
        if box.kind == "branch":
            label = label._replace(lines=(), left="")
        if palette.colouring.scale:  # Its lines always show, however narrow it is.
            own = palette.tally(trace.module, [owner]) if owner else Tally()
            amounts = [palette.amount(own), label.right and f"{label.right} inside"] if own.total else [label.right]
            return label._replace(lines=(*label.lines, *filter(None, amounts)), right="")
        if box.kind in _SAY_DEVICES and palette.is_by_device:
            called = [op for op in box.graph.own(trace, box.members) if isinstance(op, Operation) and op.symbols]
            callees = (one for op in called for one in trace.module.derived(Calls).callees.get(op, ()))
            reached = (trace.module.derived(devices_reached, one.function) for one in callees if one.function)
            devices = set[str]().union(*reached)
            counts = tally.counts + Counter(palette.category_of_device(device) for device in devices)
            if box.kind != "island":
                del counts[palette.colouring.neutral]
            return label._replace(right=self._devices(Tally(counts), 3))
        tinted = owner if box.kind in ("launch", "cluster") else None
        if box.kind == "device":
            tinted = next((op for op in box.graph.own(trace, box.members) if isinstance(op, Operation)), None)
        return self.coloured(label, trace, tinted)._replace(legend=()) if tinted and palette.is_by_device else label

    def _devices(self, tally: Tally, most: int) -> str:
        """Ops with no device are counted, so that a group never seems to be placed when it is not."""
        entries = self._palette.legend(tally.counts) if self._palette.is_by_device else ()
        placed = [entry.label for entry in entries if entry.colour != NEUTRAL]
        unplaced = [f"{entry.count:,} unplaced" for entry in entries if entry.colour == NEUTRAL and placed]
        return ", ".join([*(placed if len(placed) <= most else [f"{len(placed)} devices"]), *unplaced])

    def _amount(self, trace: Trace, items: list[OpOrArg]) -> str:
        palette = self._palette
        return palette.amount(palette.tally(trace.module, items)) if palette.colouring.scale else ""

    def _remarks(self, shape: Shape, trace: Trace, op: Operation) -> Iterator[str]:
        module, names = trace.module, trace.module.derived(Names)
        if op.traits.constant and (value := constant_value(op)):
            yield f"= {value}"
        if far := other_device(op):
            yield f"{'to' if op.traits.sends else 'from'} {self._palette.short.get(far, far)}"
        for callee in module.derived(Calls).callees.get(op, ()):
            if not (callee.function and callee.function.roots):
                yield f"{symbol(callee.name)} {'has no body' if callee.function else 'is not in this input'}"
            elif shape.box is None and not op.traits.title:
                yield symbol(callee.name)
        if trace.placements.of(op).disagrees:
            yield "not its launch's device"
        if moved := move_between_functions(shape.graph, trace, op):
            yield f"moved {moved[0]} {symbol(moved[1])}"
        if op.traits.terminator and trace.function and trace.function.op is op.parent:
            named = [(index, name) for index, name in enumerate(names.of_results(trace.function)) if name]
            yield from (head(f"{index}: {name}" if len(op.operands) > 1 else name, 56) for index, name in named)
        yield from (head(remark, 56) for remark in names.in_signatures(op))


def _main_dialect(module: Module) -> str:
    """With its dot, if most ops are of it and it is long enough to widen their cards."""
    sample = module.operations[:: len(module.operations) // _SAMPLE + 1]
    names = Counter(op.name.partition(".")[0] + "." for op in sample if not (op.traits.terminator or op.symbols))
    return next((name for name, count in names.items() if len(name) > 6 and count > 0.75 * names.total()), "")


def shared_scope(subject: Subject, ops: list[Operation]) -> tuple[str, ...]:
    """The name scope of all that have a name, but for a few with no scope, such as the inputs and outputs."""
    names = (subject.module_of(op).derived(Names).scoped(op) for op in ops if op.label or op.location)
    scopes = [tuple(name.split("/")[:-1]) for name in names if name]
    return common(scopes if 4 * scopes.count(()) > len(scopes) else list(filter(None, scopes)))


def _short_name(trace: Trace, op: Operation, name: str | None, scope: tuple[str, ...]) -> str:
    """Without the scope that its neighbours share, and without a last part that only repeats what the op is."""
    if not name or (trace.module.generated_labels and name == op.label and "/" not in name):
        return tail(name or "", WIDEST)
    shared = "".join(f"{part}/" for part in scope)
    # An op that was fused from several has all their names.
    path = ";".join(one.lstrip("/").removeprefix(shared) for one in name.split(";")).split("/")
    word = path[-1] if "/" not in name else path[-1][:3]
    is_repeat = path[-1] == op.name or (
        op.label is None and op.name.rpartition(".")[2].lower().startswith(word.lower())
    )
    return tail("/".join(part for part in path[: -1 if is_repeat else None] if not is_empty_scope(part)), WIDEST - 4)


def _keyword(shape: Shape, pin: Pin) -> str:
    """A condition says what it decides, where no box does."""
    box = shape.parent and shape.parent.box
    if pin.role != "condition" or (box and box.kind in ("while", "cond", "case")) or not isinstance(pin.op, Operation):
        return ""
    return "while " if pin.op.traits.gate == "condition" else "case " if pin.op.traits.many_sided else "if "


def _results(op: Operation) -> str:
    results = data_only(op.results)
    shown = short_type(results[0].type) if results else ""
    return shown + (f" +{len(results) - 1}" if shown and len(results) > 1 and not op.traits.gate else "")


def _tooltip(*facts: object) -> str:
    return "\n".join(head(fact, 300) for fact in dict.fromkeys(facts) if fact and isinstance(fact, str))


def _at_most(lines: list[str]) -> tuple[str, ...]:
    if len(lines) <= _MOST_LINES:
        return tuple(lines)
    return (*lines[: _MOST_LINES - 1], f"and {len(lines) - _MOST_LINES + 1} more")
