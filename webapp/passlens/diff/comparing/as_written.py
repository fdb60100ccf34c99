"""Changed attributes in the words of the file. Readers turn custom syntax into attributes that the text never shows."""

from __future__ import annotations

from passlens.diff.comparing.differences import ChangedText
from passlens.ir import Module, Operation
from passlens.ir.attributes import STRING
from passlens.patterns import lazy_pattern

_LONGEST = 2000
_PIECE = lazy_pattern(rf"{STRING}|->|[<(\[{{]|[>)\]}}]|[\s,]+|[^<>()\[\]{{}}\s,\"]+")
_ATOM = lazy_pattern(r"[\w.+-]+")
_VALUE_NAME = lazy_pattern(r"%[\w$.#:-]*[\w$]")


def as_written(
    texts: list[ChangedText], old: tuple[Module, Operation], new: tuple[Module, Operation]
) -> list[ChangedText]:
    """`olt` and `ogt` for a predicate that is held as a number, or `[0, 1]` for `array<i64: 0, 1>`."""
    if not texts or old[0].named or new[0].named:
        return texts
    was, now = _heading(*old), _heading(*new)
    unwritten = [
        text
        for text in texts
        if text.old and text.new and not text.deviation and not (text.old in was and text.new in now)
    ]
    if not unwritten or not was or not now:
        return texts
    edits = _edits(_words(was), _words(now))
    found = {
        text: edit
        for text in texts
        for edit in edits
        if _atoms(edit[0]) <= _atoms(text.old or "") and _atoms(edit[1]) <= _atoms(text.new or "")
    }
    left = [text for text in unwritten if text not in found], [edit for edit in edits if edit not in found.values()]
    if len(left[0]) == 1 == len(left[1]):
        found[left[0][0]] = left[1][0]
    return [ChangedText(text.name, *found[text]) if text in found and text in unwritten else text for text in texts]


def _heading(module: Module, op: Operation) -> str:
    """The op's own text, up to its first region."""
    if module.binary or op.name_offset < 0:
        return ""
    end = min([op.end, *(inner.start for inner in op.children()[:1] if inner.start >= 0)])
    return _VALUE_NAME.sub("%", module.source.text[op.name_offset : end]) if end - op.name_offset < _LONGEST else ""


def _words(text: str) -> list[str]:
    """The words of an op's text, up to its types.

    Brackets keep a word together, except those of the op's dictionaries.
    """
    words, depth, in_dictionary = [""], 0, False
    for piece in _PIECE.findall(text.replace(" <{", " {")):
        if not depth and piece == ":" and not in_dictionary:
            break
        if not depth and piece in ("{", "}", ">"):
            in_dictionary = piece == "{"
            words.append("")
        elif depth or piece.strip(", \n"):
            depth += (piece in "<([{") - (piece in ">)]}")
            words[-1] += piece
        else:
            words.append("")
    return [word for word in words if word and not word.startswith("loc(")]


def _edits(olds: list[str], news: list[str]) -> list[tuple[str, str]]:
    from difflib import SequenceMatcher

    edits: list[tuple[str, str]] = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, olds, news, False).get_opcodes():
        if kind == "replace":
            was, now = olds[old_start:old_end], news[new_start:new_end]
            edits += zip(was, now, strict=True) if len(was) == len(now) else [(" ".join(was), " ".join(now))]
    return edits


def _atoms(text: str) -> set[str]:
    return set(_ATOM.findall(text))
