"""Which groups are open: what a first view opens, what the user did since, and what the layout budget allows."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from passlens.analysis.dialects import function_form, region_form
from passlens.scene.parts import FOLDS, Group
from passlens.scene.tree import Branch, Tree

ROOM = 450
"""A function of this many nodes and boxes opens fully."""
BUDGET = 700
"""No view holds more."""
_FOLDED_BUDGET = 300
"""Exploring a large graph is one click after another, and each takes time in step with what is shown."""
_OVERVIEW = 50
_AROUND_CHANGES = 160
_WITH_CALLEES = 220
_DEEPEST = 16
_LITTLE = 30


@dataclass
class Opening:
    branches: list[Branch]
    """The open groups, each ahead of those inside it."""
    evicted: list[Branch] = field(default_factory=list)
    """Groups that were closed to stay within the budget."""


def first_view(tree: Tree) -> set[Branch]:
    outline = tree.root.instance.outline
    opened = _overview(tree) if outline.folding.crowded else set()
    shown = len(tree.root.children) + sum(len(branch.children) for branch in opened)
    if outline.folding.crowded and not outline.folding.unchanged:
        return opened
    pending = deque(child for branch in (tree.root, *_in_order(tree, opened.__contains__)) for child in branch.children)
    calls: deque[Branch] = deque()
    while pending or calls:
        branch = pending.popleft() if pending else calls.popleft()
        if not branch.is_group or branch in opened or not _opens_unasked(tree, branch):
            continue
        if branch.callees and pending:  # The function's own groups come first.
            calls.append(branch)
            continue
        limit = _AROUND_CHANGES if outline.folding.crowded else ROOM
        if branch.callees:
            size = sum(callee.function.size for callee in branch.callees if callee.function)
            if size > 3 * ROOM or shown + sum(one.outline.size for one in branch.instances) > min(limit, _WITH_CALLEES):
                continue
        if shown + len(branch.children) <= limit:
            opened.add(branch)
            shown += len(branch.children)
            pending += branch.children
    return opened


def _opens_unasked(tree: Tree, branch: Branch) -> bool:
    content, folding = branch.content, tree.root.instance.outline.folding
    if branch.depth > _DEEPEST:
        return False
    if not isinstance(content, Group):
        running = {around.instance.function for around in (branch, *branch.ancestors(), tree.root)}
        changed = any(tree.subject.changes[tree.subject.name_of(callee.function)] for callee in branch.callees)
        wanted = changed if tree.subject.diff else _is_worth_showing(tree, branch)
        return wanted and not any(callee.function in running for callee in branch.callees)
    if content.kind == "region" and not any(item.status for item in content.members if item is not content.owner):
        return not _is_detail(content) and not folding.unchanged and not folding.crowded
    return bool(content.changes) or not (folding.unchanged or folding.crowded)


def _is_worth_showing(tree: Tree, call: Branch) -> bool:
    """A loop or branch is. A plain call is if the view has little else, or if it leads to more structure."""
    if call.form is None or call.form.kind != "call" or tree.root.instance.outline.size <= _LITTLE:
        return call.form is not None
    ops = (op for callee in call.callees if callee.function for op in callee.function.walk())
    return any(region_form(op.name) or function_form(op.name) for op in ops)


def _is_detail(group: Group) -> bool:
    """A body that the text only implies, such as that of `stablehlo.reduce ... applies`."""
    inner = (item.op for item in group.members if item is not group.owner and not item.host)
    return all(op.name_offset < 0 for op in inner if op)


def _overview(tree: Tree) -> set[Branch]:
    """Open the largest groups for as long as the picture stays small. Repeats and cuts are what it is made of."""
    total = len(tree.root.members)
    opened: set[Branch] = set()
    shown = len(tree.root.children)
    queue: list[tuple[int, int, Branch]] = []
    ticket = count()

    def offer(parent: Branch) -> None:
        for child in parent.children:
            if isinstance(child.content, Group) and child.depth <= _DEEPEST:
                heapq.heappush(queue, (-len(child.members), next(ticket), child))

    offer(tree.root)
    while queue:
        *_, branch = heapq.heappop(queue)
        content = branch.content
        assert isinstance(content, Group)
        dominant = len(branch.members) > total * 0.7 and content.kind != "repeat"
        structural = content.kind == "host" or (
            content.kind not in (*FOLDS, "device") and len(branch.members) > total / 8
        )
        if (dominant or structural) and shown + len(branch.children) <= _OVERVIEW * (2 if dominant else 1):
            opened.add(branch)
            shown += len(branch.children)
            offer(branch)
    return opened


def apply_choices(tree: Tree, defaults: set[Branch], opened: tuple[str, ...], closed: tuple[str, ...]) -> Opening:
    """Over budget, the groups that were opened longest ago close first; the way to the newest stays open."""
    age, shut = {key: number for number, key in enumerate(opened)}, set(closed)
    branches = _in_order(tree, lambda branch: branch.key not in shut and (branch in defaults or branch.key in age))
    shown = len(tree.root.children) + sum(len(branch.children) for branch in branches)
    budget = _FOLDED_BUDGET if tree.root.instance.outline.folding.crowded else BUDGET
    if shown <= budget:
        return Opening(branches)
    newest = max(branches, key=lambda branch: age.get(branch.key, -1))
    way = [newest, *newest.ancestors()]
    others = sorted(
        (branch for branch in branches if branch not in way), key=lambda b: (age.get(b.key, len(age)), b.depth)
    )
    opening, still_open = Opening(branches), set(branches)
    for branch in (*others, *way):
        if shown <= (BUDGET if branch in way else budget):
            break
        pending = [branch] if branch in still_open else []
        opening.evicted += pending
        while pending:
            still_open.remove(inner := pending.pop())
            shown -= len(inner.children)
            pending += [child for child in inner.children if child in still_open]
    opening.branches = [branch for branch in branches if branch in still_open]
    return opening


def open_within(
    tree: Tree, defaults: set[Branch], opened: tuple[str, ...], closed: tuple[str, ...], tops: list[Branch]
) -> tuple[list[str], bool]:
    """The keys of `tops` and the groups in them, to the depth at which all still fit; and whether that is every one."""
    keys: list[str] = []
    level = [branch for branch in tops if branch.is_group]
    while level and level[0].depth <= _DEEPEST:
        wanted = [*keys, *(branch.key for branch in level)]
        opening = apply_choices(tree, defaults, *with_open(opened, closed, wanted))
        if not set(wanted) <= {branch.key for branch in opening.branches}:
            break
        keys, level = wanted, [child for branch in level for child in branch.children if child.is_group]
    return keys, not level


def with_open(
    opened: tuple[str, ...], closed: tuple[str, ...], keys: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The choices after opening these groups, which become the newest."""
    chosen = set(keys)
    return (*(key for key in opened if key not in chosen), *keys), tuple(key for key in closed if key not in chosen)


def _in_order(tree: Tree, is_open: Callable[[Branch], bool]) -> list[Branch]:
    found, pending = [], tree.root.children[::-1]
    while pending:
        branch = pending.pop()
        if branch.is_group and is_open(branch):
            found.append(branch)
            pending += reversed(branch.children)
    return found
