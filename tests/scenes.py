"""Scenes and drawings straight from text."""

from dataclasses import replace

from passlens.inputs import InputFile
from passlens.pipeline import open_document
from passlens.scene.state import ViewState
from passlens.scene.subject import choose_subject
from passlens.scene.view import build_view

F32 = "tensor<8xf32>"


def subject_of(*texts):
    """One text is a graph, and two are a diff. A path is read."""
    data = [text.encode() if isinstance(text, str) else text.read_bytes() for text in texts]
    document = open_document([[InputFile(f"side{number}", one, None)] for number, one in enumerate(data)], "test")
    return choose_subject(document, ViewState())


def view_of(*texts, **state):
    return build_view(subject_of(*texts), ViewState(**state))


def changed(view, **state):
    return build_view(view.subject, replace(view.state, **state))


def toggled(view, group):
    key, state = group.key, view.state
    if group.is_open:
        return changed(view, closed=(*state.closed, key))
    return changed(view, open=(*state.open, key), closed=tuple(other for other in state.closed if other != key))


def named(view, title):
    """The one element with that title, or else the one whose title starts so."""
    elements = view.scene.elements
    (element,) = [one for one in elements if one.label.title == title] or [
        one for one in elements if one.label.title.startswith(title)
    ]
    return element


def title(view, id):
    return view.scene.by_id[id].label.title


def titles(view):
    return {node.label.title for node in view.scene.nodes}


def edges(view, side=""):
    """Each as the titles of its ends, and its kind unless that is data."""
    return {
        (title(view, edge.source), title(view, edge.target), *([edge.kind] if edge.kind != "data" else ()))
        for edge in view.scene.edges
        if not side or edge.side in ("", side)
    }


def nesting(view, name):
    return [title(view, box) for box in view.scene.ancestors(named(view, name).id)][::-1]


def closed_groups(view):
    return [group for group in view.scene.groups if not group.is_open]


def badges(element):
    return [badge.label.title for badge in element.badges]


def op(result, name, *operands, attributes=""):
    types = ", ".join([F32] * len(operands))
    return f'{result} = "{name}"({", ".join(operands)}) {{{attributes}}} : ({types}) -> {F32}'


def function(*lines, name="main", result="%x"):
    return "\n".join([f"func.func @{name}(%x: {F32}) -> {F32} {{", *lines, f"return {result} : {F32}", "}\n"])


def layers(count, odd=(), locations=False):
    """A chain of residual layers on four devices. The `odd` ones have a Sigmoid for their Tanh."""
    lines, value = [], "%x"
    for layer in range(count):
        device = f'device = "/device:GPU:{layer * 4 // count}"'
        steps = [
            op(f"%w{layer}", "tf.Const", attributes=f"value = dense<0.5> : {F32}, {device}"),
            op(f"%m{layer}", "tf.MatMul", value, f"%w{layer}", attributes=device),
            op(f"%t{layer}", "tf.Sigmoid" if layer in odd else "tf.Tanh", f"%m{layer}", attributes=device),
            op(f"%n{layer}", "tf.Neg", f"%t{layer}", attributes=device),
            op(f"%e{layer}", "tf.Exp", f"%n{layer}", attributes=device),
            op(f"%y{layer}", "tf.AddV2", value, f"%e{layer}", attributes=device),
        ]
        lines += [step + f' loc("model/layer_{layer}/op")' * locations for step in steps]
        value = f"%y{layer}"
    return function(*lines, result=value)
