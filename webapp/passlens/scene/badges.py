"""Constants and variable reads become badges on their users, which takes a third of most graphs off the page."""

from __future__ import annotations

from passlens.analysis.calls import Calls
from passlens.analysis.dialects import is_constant, is_variable_read
from passlens.scene.parts import Group, Item, Wiring

_MOST_ON_A_NODE = 5


def make_badges(wiring: Wiring, roomy: bool) -> None:
    """With room to spare, an edge between devices is always drawn as an edge."""
    candidates = {item: None for item in wiring.items if item.outputs and _is_candidate(item, roomy)}
    worn: dict[Item, int] = {}
    for item in candidates:
        for user in _users(item):
            worn[user] = worn.get(user, 0) + 1
    for item in candidates:
        users = _users(item)
        if any(user.frame or user in candidates or worn[user] > _MOST_ON_A_NODE for user in users):
            continue
        if not all(user.home is item.home or item.home in user.home.ancestors() for user in users):
            continue
        followers = [link.source for link in item.inputs if _can_follow(link.source, item, roomy)]
        host = next((user for user in users if place_of(user) is item.home), None)
        if host is None and len(followers) == len(item.inputs) and not item.status:
            host = users[0]
        for badge in (item, *followers) if host else ():
            assert host
            badge.host, host.hosted, badge.guest = host, (*host.hosted, badge), host.home is not item.home


def _users(item: Item) -> list[Item]:
    return [link.target for link in item.outputs if link.kind != "control"]


def _is_candidate(item: Item, roomy: bool) -> bool:
    op = item.op
    if op is None or op.regions or item.journey:
        return False
    links = (*item.inputs, *item.outputs)
    if is_constant(op.name):
        plain = not item.inputs
    elif plain := is_variable_read(op.name) and len(item.inputs) == len(_users(item)) == 1:
        # In a tf.function each read has a control edge to the end, which is worth a node only if there is room.
        links = links if roomy else (*item.inputs, *(link for link in item.outputs if link.kind != "control"))
    if not plain or op in item.module.derived(Calls).callees:
        return False
    return all(link.kind == "data" and not (roomy and link.crossing) for link in links) and _shows_on_its_sides(item)


def _shows_on_its_sides(item: Item) -> bool:
    """In a diff a badge comes and goes with its edge, but the op must be in sight on each side that has it."""
    statuses = {link.status for link in item.outputs}
    if item.status in ("added", "removed") or statuses == {""}:
        return all(link.status in ("", item.status) for link in item.inputs)
    return not item.status and not item.inputs and statuses not in ({"added"}, {"removed"})


def place_of(user: Item) -> Group | None:
    """An op with regions is drawn inside its own box, but lies in the group around that."""
    return user.home.parent if user.home.owner is user else user.home


def _can_follow(variable: Item, read: Item, roomy: bool) -> bool:
    """A variable that is only read, once, shares the badge of its read. An argument does so only to save room."""
    alone = len(variable.outputs) == 1 and not variable.inputs and not variable.host
    same = variable.home is read.home and variable.status == read.status and not read.inputs[0].crossing
    return alone and same and (not variable.op.regions if variable.op else not roomy)
