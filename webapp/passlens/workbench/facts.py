"""The facts at the top of an op's details: where it runs, what is around it, and the ops that it is tied to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from passlens.analysis.calls import Calls
from passlens.analysis.control_flow import ControlFlow
from passlens.analysis.dataflow import Dataflow, definer, terminator
from passlens.analysis.names import Names
from passlens.analysis.placement import Placements
from passlens.analysis.rendezvous import Rendezvous, other_device
from passlens.analysis.resources import accesses, colocated_with
from passlens.ir import Module, Operation
from passlens.ir.module import TOP_LEVEL, is_function
from passlens.scene.subject import OpOrArg, Subject
from passlens.workbench.refs import Json, as_drawn, line_of, some_refs

_ACCESS_TERMS = {"read": "Read by", "write": "Written by", "use": "Passed to"}
_KINDS_NAMED = 6


class Facts:
    def __init__(self, subject: Subject, thing: OpOrArg) -> None:
        self._subject = subject
        self._thing = thing
        self._module = subject.module_of(thing)
        self._accesses = accesses(self._module, thing)

    def listed(self) -> list[Json]:
        thing = self._thing
        found = list(self._placement())
        if isinstance(thing, Operation):
            for more in (self._surroundings, self._contents, self._ties, self._replacements):
                found += more(thing)
        for access, term in _ACCESS_TERMS.items():
            if ops := [op for how, op in self._accesses if how == access]:
                found.append(self._fact(term, things=ops))
        line, function = line_of(self._module, thing), self._subject.function_of(thing)
        if place := ", ".join(
            filter(None, (function if function != TOP_LEVEL else None, f"line {line}" if line else None))
        ):
            found.append(self._fact("Source", place))
        return found

    def related(self) -> list[OpOrArg]:
        """What lights up with it: a variable's reads and writes."""
        return [op for _, op in self._accesses]

    def _fact(self, term: str, text: str = "", note: str = "", things: Iterable[OpOrArg] = ()) -> Json:
        refs, more = some_refs(self._subject, things)
        return {"term": term, "text": text, "note": note, "refs": refs, "more": more}

    def _placement(self) -> Iterator[Json]:
        placements = self._module.derived(Placements)
        placement = placements.of(self._thing)
        holds_ops = isinstance(self._thing, Operation) and self._thing.regions
        if placement.devices:
            yield self._fact("Device", "\n".join(placement.devices), placement.describe())
        elif placement.pending or (placements.devices and not holds_ops):
            yield self._fact("Device", placement.describe())

    def _surroundings(self, op: Operation) -> Iterator[Json]:
        if steps := self._module.derived(ControlFlow).of(op):
            yield self._fact("Control flow", " › ".join(map(_in_words, steps)))
        function = self._module.function_of(op)
        holders = [one for one in op.ancestors() if function and self._module.function_of(one) is function]
        holders = [one for one in holders if not is_function(one) and one.name != "tf_executor.graph"]
        if holders:
            yield self._fact("Inside", things=holders)

    def _contents(self, op: Operation) -> Iterator[Json]:
        ends = {terminator(block) for region in op.regions for block in region.blocks}
        held = [as_drawn(self._module, child) for child in op.children() if child not in ends]
        if held and not is_function(op):
            kinds = Counter(child.name for child in held)
            named = [f"{count} × {name}" for name, count in kinds.most_common(_KINDS_NAMED)]
            note = ", ".join(named) + ", …" * (len(kinds) > _KINDS_NAMED) if len(kinds) < len(held) else ""
            yield self._fact("Holds", f"{len(held):,} op{'s' * (len(held) > 1)}", note, held)
        if waits := [value for value in self._module.derived(Dataflow).inputs(op) if value.control]:
            yield self._fact("Waits for", things=(as_drawn(self._module, definer(value)) for value in waits))

    def _ties(self, op: Operation) -> Iterator[Json]:
        module = self._module
        if signatures := module.derived(Names).in_signatures(op):
            yield self._fact("Signature", "\n".join(signatures))
        if names := colocated_with(op):
            named = module.derived(_by_name)
            found = {name: named.get((module.function_of(op), name)) for name in names}
            missing = ", ".join(name for name, other in found.items() if other is None)
            yield self._fact(
                "Colocated with", missing, "not in this graph" * bool(missing), filter(None, found.values())
            )
        if device := other_device(op):
            modules = self._subject.partitions.values() or [module]
            ends = [end for other in modules for end in other.derived(Rendezvous).of(op)]
            yield self._fact("Other end", device, "" if ends else "in another partition", ends)
        if is_function(op):
            calls = module.derived(Calls).callees
            if callers := [
                call for call in calls if any(one.function and one.function.op is op for one in calls[call])
            ]:
                yield self._fact("Called by", things=callers)

    def _replacements(self, op: Operation) -> Iterator[Json]:
        diff = self._subject.diff
        if diff and op in diff.derived:
            yield self._fact("Replaces", things=diff.derived[op])
        elif diff and op in diff.replacements:
            yield self._fact("Replaced by", things=diff.replacements[op])


def _in_words(step: str) -> str:
    """`while:outer` or `cond:17:true`, whose numbers mean nothing to a reader."""
    kind, _, rest = step.partition(":")
    if kind == "while":
        frame = rest.partition("#")[0]
        return "loop" if frame.isdecimal() or not frame else f"loop {frame}"
    side = rest.rpartition(":")[2]
    return f"case {side}" if kind == "case" else f"{side} branch"


def _by_name(module: Module) -> dict[tuple[object, str | None], Operation]:
    names = module.derived(Names)
    return {(module.function_of(op), names.of(op)): op for op in module.operations}
