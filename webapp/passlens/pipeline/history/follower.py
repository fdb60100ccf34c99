"""Follows an op from dump to dump, and stops at each pass that did something to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.addresses import Addresses, OpAddress
from passlens.pipeline.history.pass_diffs import PassDiffs, Relative
from passlens.pipeline.history.skimming import WORTHWHILE_BYTES, Skimmer
from passlens.pipeline.history.transitions import PARTITION, Transition, Transitions
from passlens.pipeline.states.versions import Version


class Position(NamedTuple):
    dump: Dump
    address: OpAddress


class Effect(NamedTuple):
    """What one transition did to the op."""

    transition: Transition
    forward: bool
    address: OpAddress
    """Of the op, on the side that it comes from."""
    links: list[Relative]
    """The first is followed from here on. With none, the line ends."""

    def position(self, link: Relative) -> Position:
        """Within a lane, an address holds from the dump at which it is reached, whichever way one goes."""
        return Position(
            (self.transition.ends(self.forward)[1] if self.transition.boundary else self.transition.after).dump,
            link.address,
        )


class Follower:
    """Follows the main successor, or the main ancestor."""

    def __init__(self, document: Document, start: Position, forward: bool) -> None:
        self._transitions, self._diffs = document.derived(Transitions), document.derived(PassDiffs)
        self._forward = forward
        self._dump, self._address = start
        self._skimmer: Skimmer | None = None

    @property
    def position(self) -> Position:
        """The last dump that told something of the op."""
        if skimmer := self._skimmer:
            module = self._diffs.read(skimmer.version)
            op = skimmer.find(module)
            assert op
            self._address, self._skimmer = module.derived(Addresses).of(op), None
        return Position(self._dump, self._address)

    def effects(self) -> Iterator[Effect | None]:
        """Yields None after each transition that left the op alone, so that the caller may stop there."""
        transitions = self._transitions.starting_at(self._dump, self._forward)
        while transition := next(transitions, None):
            if transition.skips(self._address):
                continue
            effect = None if self._skims(transition) else self._cross(transition)
            yield effect
            if effect and not effect.links:
                return
            if effect and transition.boundary:
                transitions = self._transitions.starting_at(self._dump, self._forward)

    def _skims(self, transition: Transition) -> bool:
        near, far = transition.ends(self._forward)
        is_plain = near.plain and far.plain and near.dump.format == far.dump.format and not near.dump.content.binary
        if transition.boundary or not is_plain or not far.dump.content.complete:
            return False
        if self._skimmer is None:
            if near.dump.content.size < WORTHWHILE_BYTES or self._diffs.known(transition.before, transition.after):
                return False
            module = self._diffs.read(near)
            op = module.derived(Addresses).find(self._address)
            if op is None or op.implied or op.start < 0 or module.error:
                return False
            self._skimmer = Skimmer(near, module, op)
        if self._skimmer.version.key != near.key or not self._skimmer.advance(far):
            return False
        self._dump = transition.after.dump
        return True

    def _cross(self, transition: Transition) -> Effect | None:
        address, forward = self.position.address, self._forward
        if transition.boundary and not self._diffs.holds(transition.ends(forward)[0], address):
            return None
        links = links_across(self._diffs, transition, address, forward)
        if links is None or (transition.boundary and not links and (forward or transition.boundary != PARTITION)):
            return None
        effect = Effect(transition, forward, address, links)
        if links:
            self._dump, self._address = effect.position(links[0])
        stays = bool(links) and links[0].relation == "same" and not transition.boundary
        is_copied = forward and any(link.relation == "copy" for link in links)
        is_changed = self._diffs.between(transition.before, transition.after).changed(address, forward)
        return None if stays and not is_copied and not is_changed else effect


def links_across(diffs: PassDiffs, transition: Transition, address: OpAddress, forward: bool) -> list[Relative] | None:
    """The op's relatives after the transition. Partitioning rewrites no op, so there only the same op counts."""
    links = diffs.between(transition.before, transition.after).links(address, forward)
    return links and [link for link in links if link.relation == "same" or transition.boundary != PARTITION]


def first_state(document: Document, last_seen: Position) -> Version:
    """For an op that no pass made, the earliest dump that holds it."""
    diffs, found = document.derived(PassDiffs), Version(last_seen.dump)
    for dump in document.derived(Transitions).first_states(last_seen.dump):
        root = dump.content.root
        is_elsewhere = not dump.whole and root.is_function and root.symbol != last_seen.address.owner.symbol
        if not is_elsewhere and diffs.holds(Version(dump), last_seen.address):
            found = Version(dump)
            if dump not in document.runs.previous:
                break
    return found
