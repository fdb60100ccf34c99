"""An element for each visible branch of the tree, and the element that holds each item."""

from __future__ import annotations

from collections import Counter

from passlens.analysis.calls import Calls, DevicesReached
from passlens.analysis.dialects import role
from passlens.ir import Value
from passlens.scene import faces
from passlens.scene.elements import Element
from passlens.scene.palette import Palette, legend_key
from passlens.scene.parts import Child, Group, Item
from passlens.scene.plain import element_id
from passlens.scene.tree import Branch, Instance, Tree

_SAY_DEVICES = ("while", "cond", "case", "island")


class Stage:
    def __init__(self, tree: Tree, opened: list[Branch], colouring: Palette) -> None:
        self.subject, self.colouring = tree.subject, colouring
        self.elements: list[Element] = []
        """Each ahead of those inside it."""
        self.holders: dict[Instance, dict[Item, Element]] = {tree.root.instance: {}}
        """For each instance that is in view, the element that shows or hides each of its items."""
        self.boxes: dict[tuple[Instance, Group], Element] = {}
        self.counts: Counter[str] = Counter()
        is_open = set(opened)
        pending: list[tuple[Branch, Element | None]] = [(child, None) for child in reversed(tree.root.children)]
        while pending:
            branch, parent = pending.pop()
            element = self._add(branch, parent, branch in is_open)
            if element.is_open:
                pending += [(child, element) for child in reversed(branch.children)]

    def _add(self, branch: Branch, parent: Element | None, is_open: bool) -> Element:
        content = branch.content
        item = content if isinstance(content, Item) else content.owner
        name = branch.key if branch.is_group or not item else branch.instance.prefix + self.subject.key(item.thing)
        element = Element(
            element_id("g" if branch.is_group else "n", name),
            branch,
            parent,
            is_open,
            item,
            self._face(branch, is_open),
        )
        self.elements.append(element)
        if parent:
            parent.children.append(element)
        holders = self.holders.setdefault(branch.instance, {})
        if not is_open:
            holders.update(dict.fromkeys(branch.members, element))
            residents = content.residents if isinstance(content, Group) else [content]
            counts = self._count(content)
            self.counts.update(
                counts if len(residents) == len(branch.members) else self.colouring.count(branch.members)
            )
            self._colour(element, counts)
        elif item and item.frame:
            holders[item] = element
        if item:
            element.key, element.status = self.subject.key(item.thing), item.status
            element.classes += filter(None, (item.status, item.journey))
        if branch.instance.side:
            element.classes.append(f"only-{branch.instance.side}")
        if branch.is_group:
            self._describe_group(element)
        elif item:
            element.function = branch.instance.outline.functions.get(item)
            element.classes += _node_classes(item)
        return element

    def _count(self, content: Child) -> Counter[str]:
        """The colours of what lies in it. Counting a large group anew would be most of the cost of a click."""
        if isinstance(content, Item):
            return self.colouring.count([content])
        if self.colouring.by not in content.colours:
            content.colours[self.colouring.by] = self.colouring.count(content.residents)
        return content.colours[self.colouring.by]

    def _face(self, branch: Branch, is_open: bool) -> faces.Face:
        content = branch.content
        if isinstance(content, Group) or branch.callees:
            return faces.group_face(branch, self.subject, self.colouring, is_open)
        if name := branch.instance.outline.functions.get(content):
            return faces.function_face(name, self.subject)
        around = branch.parent.content if branch.parent else None
        return faces.node_face(content, self.subject, self.colouring, around.scope if isinstance(around, Group) else ())

    def _colour(self, element: Element, counts: Counter[str]) -> None:
        colouring, item = self.colouring, element.item
        if item and not item.frame:
            values = colouring.values(item)
            element.classes.append("cu" if element.branch.instance.outline.functions else colouring.css(values[0]))
            self.counts.update(dict.fromkeys(values, 0))  # An argument is no op, but its colour needs explaining.
            if item.earlier and item.status and (earlier := colouring.values(item.earlier))[0] != values[0]:
                element.earlier_colour = colouring.css(earlier[0])
                self.counts.update(dict.fromkeys(earlier, 0))
            element.legend = [legend_key(value) for value in (*values, *sorted(counts.keys() - set(values)))]
            return
        entries = colouring.legend(counts)
        element.legend = [entry.key for entry in entries]
        element.mix = [(entry.css, entry.count) for entry in entries]
        element.face.tooltip += "".join(f"\n{entry.label}: {entry.count:,}" for entry in entries)
        if colouring.by == "device" and (placed := [entry.label for entry in entries if entry.css != "cu"]):
            element.face.right = _listed(placed, 1) + ", unplaced" * (len(placed) == 1 < len(entries))

    def _describe_group(self, element: Element) -> None:
        branch, content = element.branch, element.branch.content
        callees = [branch.callee] if branch.callee else branch.callees
        functions = [callee.function for callee in callees if callee.function]
        element.function = self.subject.name_of(functions[0]) if len(functions) == 1 else None
        if isinstance(content, Item):
            element.kind = branch.form.kind if branch.form else "call"
            element.count = sum(function.size for function in functions)
            element.changes["changed"] = sum(self.subject.changes[self.subject.name_of(one)] for one in set(functions))
        else:
            element.kind = "branch" if branch.callee else content.kind
            element.count, element.changes = content.count, content.changes
            self.boxes[branch.instance, content] = element
        if element.item and not element.item.frame and not element.is_open:
            element.classes.append("op")
        first = branch.members[0] if branch.members else None
        tinted = element.item if element.kind in ("launch", "cluster") else first if element.kind == "device" else None
        if element.is_open and element.kind in _SAY_DEVICES and self.colouring.by == "device":
            entries = self.colouring.legend(self._count(content) + Counter(_called_devices(branch.members)))
            element.face.right = _listed([entry.label for entry in entries if entry.css != "cu"], 3)
        if tinted and element.is_open and self.colouring.by == "device":
            element.classes.append(self.colouring.css(self.colouring.values(tinted)[0]))


def _called_devices(items: list[Item]) -> set[str]:
    calls = ((item.module, item.op) for item in items if item.op and (item.op.symbols or item.op.label))
    return {
        device
        for module, op in calls
        for callee in module.derived(Calls).callees.get(op, ())
        if callee.function
        for device in module.derived(DevicesReached).of(callee.function)
    }


def _listed(devices: list[str], most: int) -> str:
    return ", ".join(devices) if len(devices) <= most else f"{len(devices)} devices"


def _node_classes(item: Item) -> list[str]:
    if isinstance(item.thing, Value):
        return ["argument" if item.thing.owner else "undefined"]
    return ["flow"] if role(item.thing) else []
