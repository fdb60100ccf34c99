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


def scene_of(*texts, **state):
    return build_view(subject_of(*texts), ViewState(**state))


def changed(scene, **state):
    return build_view(scene.subject, replace(scene.state, **state))


def toggled(scene, element):
    key, state = element.branch.key, scene.state
    if element.is_open:
        return changed(scene, closed=(*state.closed, key))
    return changed(scene, open=(*state.open, key), closed=tuple(other for other in state.closed if other != key))


def named(scene, title):
    """The one element whose title starts so."""
    (element,) = [element for element in scene.elements if element.face.title.startswith(title)]
    return element


def edges(scene):
    return {(edge.source.face.title, edge.target.face.title, edge.kind) for edge in scene.edges}


def nesting(element):
    return [box.face.title for box in element.ancestors()][::-1]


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
