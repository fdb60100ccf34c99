"""Reads HLO's text: the long form that XLA prints, and the short forms that people write.

A computation becomes a function, with an implied `return` of its root. Its arguments are its `parameter`s.
"""

from __future__ import annotations

from passlens.ir import Block, Module, Operation, Region, Source, Value
from passlens.ir.collector import collector_paused
from passlens.ir.traits import Traits
from passlens.patterns import lazy_pattern
from passlens.plugins.xla.hlo.attributes import read_attributes
from passlens.plugins.xla.hlo.instructions import InstructionReader, starts_instruction
from passlens.plugins.xla.hlo.metadata import read_frames
from passlens.plugins.xla.hlo.tokens import GAP, NAME, TextError, group_end

_GAP = lazy_pattern(GAP)
_MODULE = lazy_pattern(rf"{GAP}HloModule\b[ \t]*+%?([^\s,]*+)")
_COMPUTATION = lazy_pattern(rf"{GAP}(ENTRY\b{GAP})?+%?({NAME}):?{GAP}")
_ARRAY = lazy_pattern(r"\w++\[[^\]]*+\]")
_ARROW = lazy_pattern(rf"{GAP}->{GAP}")


@collector_paused()
def read_hlo(text: str, file: str, first_line: int = 1) -> Module:
    """A fault in the text sets `error`, and the module then holds what came before it."""
    source = Source(text, first_line)
    module = Module("hlo", file, lambda: source, named=True, generated_labels=True, ordered=False)
    parser = _Parser(text, module)
    try:
        parser.read()
        parser.check_entry()
    except TextError as error:
        module.error = source.problem(error.offset, str(error))
    else:
        parser.check_callees()
    parser.mark_entry()
    return module


class _Parser:
    def __init__(self, text: str, module: Module) -> None:
        self._text, self._module = text, module
        self._entry: Operation | None = None
        self._frames: dict[str, str] = {}
        self._instructions = InstructionReader(text, module, self._frames)
        self._computations = self._instructions.computations

    def read(self) -> None:
        """module ::= (`HloModule` name attributes)? frame-tables? (computation | instruction)*"""
        text, at = self._text, 0
        if header := _MODULE.match(text):
            attributes, at = read_attributes(text, header.end())
            self._module.metadata = {"name": header[1], **attributes}
            self._module.ordered = attributes.get("is_scheduled") == "true"
        frames, at = read_frames(text, at)
        self._frames |= frames
        self._module.aliases = self._frames
        while (at := self._skip(at)) < len(text):
            if starts_instruction(text, at):  # Lines that were pasted without their computation.
                at = self._instructions.read_block(self._module.body, at)[1]
            else:
                at = self._computation(at)
            while self._instructions.inline_computations:
                name, start = self._instructions.inline_computations.pop()
                self._body(self._add_function(name, start, start), start)

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self._text, at)
        return gap.end() if gap else at

    def _computation(self, start: int) -> int:
        """computation ::= `ENTRY`? name (`(` parameters `)` `->` shape)? `{` instruction+ `}` attributes"""
        text = self._text
        head = _COMPUTATION.match(text, start)
        if head is None:
            raise TextError(start, "expected a computation")
        at = head.end()
        if text.startswith("(", at):
            at = group_end(text, at)
            if arrow := _ARROW.match(text, at):
                at = self._instructions.shape_end(arrow.end())
            at = self._skip(at)
        if not text.startswith("{", at):
            raise TextError(min(at, len(text.rstrip())), f"expected the `{{` that opens the computation `{head[2]}`")
        function = self._add_function(head[2], start, head.start(2))
        if head[1]:
            if self._entry:
                self._module.warn("a second computation is marked ENTRY", start)
            self._entry = self._entry or function
        function.attributes, function.end = read_attributes(text, self._body(function, at))
        return function.end

    def _add_function(self, name: str, start: int, name_offset: int) -> Operation:
        function = self._instructions.add("function", self._module.body)
        function.label, function.start, function.name_offset, function.end = name, start, name_offset, len(self._text)
        function.regions = [region := Region(function, 0)]
        region.blocks.append(Block(region))
        if self._computations.setdefault(name, function) is not function:
            self._module.warn(f"two computations are named `{name}`; calls are drawn to the first", name_offset)
        return function

    def _body(self, function: Operation, brace: int) -> int:
        text, block = self._text, function.regions[0].blocks[0]
        root, at = self._instructions.read_block(block, brace + 1)
        at = self._skip(at)
        if at == len(text):
            raise TextError(len(text.rstrip()), f"the text ends inside the computation `{function.label}`")
        if text[at] != "}":
            raise TextError(at, "expected an instruction, as in `name = f32[4] add(a, b)`, or `}`")
        returned: list[Value] = [root.results[0]] if root else []
        end = self._instructions.add("return", block)
        end.operands, end.implied = returned, True
        function.end = at + 1
        return function.end

    def check_entry(self) -> None:
        """XLA prints the entry last, so a text that is cut between two computations looks whole but for its header."""
        layout = self._module.metadata.get("entry_computation_layout")
        if self._entry or not layout or not self._computations:
            return
        ops = [*self._computations.values()][-1].regions[0].blocks[0].operations
        values = [*(op.results[0] for op in ops if op.name == "parameter"), *ops[-1].operands]
        if sorted(_ARRAY.findall(layout)) != sorted(_ARRAY.findall(" ".join(value.type or "" for value in values))):
            raise TextError(
                len(self._text.rstrip()), "the text ends before the ENTRY computation that its header tells of"
            )

    def check_callees(self) -> None:
        known = set(self._computations)
        for op in self._module.operations:
            for _, name in op.symbols:
                if name not in known:
                    known.add(name)
                    self._module.warn(f"there is no computation named `{name}`", op.name_offset)

    def mark_entry(self) -> None:
        """As in XLA, the last computation is the entry if none is marked. In a cut-off text, that cannot be told."""
        called = {name for op in self._module.operations for _, name in op.symbols} if not self._entry else set()
        last = [function for name, function in self._computations.items() if name not in called][-1:]
        if entry := self._entry or (last[0] if last and not self._module.error else None):
            entry.traits |= Traits(entry=True)
