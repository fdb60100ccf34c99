"""Follows an op from dump to dump, and stops at each pass that did something to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.addresses import Addresses, OpAddress
from passlens.pipeline.history.pass_diffs import PassDiffs, Relative
from passlens.pipeline.history.routes import PARTITION, Leg, Routes
from passlens.pipeline.history.skimming import WORTHWHILE_BYTES, Skimmer
from passlens.pipeline.states.versions import Version


class Position(NamedTuple):
    dump: Dump
    address: OpAddress


class Hop(NamedTuple):
    leg: Leg
    forward: bool
    address: OpAddress
    """Of the op, on the side that it comes from."""
    links: list[Relative]
    """The first is followed from here on. With none, the line ends."""

    def position(self, link: Relative) -> Position:
        """Within a lane, an address holds from the dump at which it is reached, whichever way one goes."""
        return Position((self.leg.ends(self.forward)[1] if self.leg.border else self.leg.after).dump, link.address)


class Follower:
    """Follows the main successor, or the main ancestor."""

    def __init__(self, document: Document, start: Position, forward: bool) -> None:
        self._routes, self._diffs = document.derived(Routes), document.derived(PassDiffs)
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

    def hops(self) -> Iterator[Hop | None]:
        """None comes after each piece of work that led to no hop, so that the caller may stop there."""
        legs = self._routes.legs(self._dump, self._forward)
        while leg := next(legs, None):
            if leg.passes_by(self._address):
                continue
            hop = None if self._skims(leg) else self._cross(leg)
            yield hop
            if hop and not hop.links:
                return
            if hop and leg.border:
                legs = self._routes.legs(self._dump, self._forward)

    def _skims(self, leg: Leg) -> bool:
        near, far = leg.ends(self._forward)
        is_plain = near.plain and far.plain and near.dump.format == far.dump.format and not near.dump.content.binary
        if leg.border or not is_plain or not far.dump.content.complete:
            return False
        if self._skimmer is None:
            if near.dump.content.size < WORTHWHILE_BYTES or self._diffs.known(leg.before, leg.after):
                return False
            module = self._diffs.read(near)
            op = module.derived(Addresses).find(self._address)
            if op is None or op.implied or op.start < 0 or module.error:
                return False
            self._skimmer = Skimmer(near, module, op)
        if self._skimmer.version.key != near.key or not self._skimmer.advance(far):
            return False
        self._dump = leg.after.dump
        return True

    def _cross(self, leg: Leg) -> Hop | None:
        address, forward = self.position.address, self._forward
        if leg.border and not self._diffs.holds(leg.ends(forward)[0], address):
            return None
        links = links_across(self._diffs, leg, address, forward)
        if links is None or (leg.border and not links and (forward or leg.border != PARTITION)):
            return None
        hop = Hop(leg, forward, address, links)
        if links:
            self._dump, self._address = hop.position(links[0])
        stays = bool(links) and links[0].relation == "same" and not leg.border
        is_copied = forward and any(link.relation == "copy" for link in links)
        is_changed = self._diffs.between(leg.before, leg.after).changed(address, forward)
        return None if stays and not is_copied and not is_changed else hop


def links_across(diffs: PassDiffs, leg: Leg, address: OpAddress, forward: bool) -> list[Relative] | None:
    """A partition holds a part of the ops as they were, so no op became another on the way there."""
    links = diffs.between(leg.before, leg.after).links(address, forward)
    return links and [link for link in links if link.relation == "same" or leg.border != PARTITION]


def first_state(document: Document, last_seen: Position) -> Version:
    """The earliest dump that holds an op which no pass made."""
    diffs, found = document.derived(PassDiffs), Version(last_seen.dump)
    for dump in document.derived(Routes).first_states(last_seen.dump):
        root = dump.content.root
        is_elsewhere = not dump.whole and root.is_function and root.symbol != last_seen.address.owner.symbol
        if not is_elsewhere and diffs.holds(Version(dump), last_seen.address):
            found = Version(dump)
            if dump not in document.runs.previous:
                break
    return found
