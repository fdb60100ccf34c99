"""The seam for formats: how to tell one by its content, split it into dumps, and read them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from passlens.inputs import Buffer, InputFile
from passlens.ir import Module, Operation
from passlens.ir.attributes import STRING
from passlens.pipeline.units import Unit
from passlens.registry import Seam

if TYPE_CHECKING:
    from passlens.pipeline.dump import Dump


class Sample(NamedTuple):
    """A file, as it is given to a format to detect."""

    data: Buffer
    """The whole file."""
    text: str
    """Its first 64 KiB, decoded."""
    binary: bool


class Printed(NamedTuple):
    """A piece of a tool's output, cut into the IR and what comes before and after it."""

    lead: str
    ir: str
    tail: str
    complete: bool = True
    mended: int | None = None
    """The first line of `ir`, from 0, that other output had cut into."""


class Mention(NamedTuple):
    """The ops that fit what a diagnostic says of its op."""

    ops: list[Operation]
    exact: bool
    """It prints or identifies the op, and does not merely name its kind."""


class Format:
    """A subclass needs a name, a title, `detect`, and `read` or `read_binary`."""

    name: str
    title: str
    """For messages."""
    extension = ""
    """For a text file of it, if that is not its name."""
    certain = True
    """False if `detect` would also accept a log or another format. It is then asked after those."""
    prints_alike = False
    """Its tools print the same IR as the same text, so two whole dumps with different texts differ."""

    def detect(self, sample: Sample) -> bool:
        raise NotImplementedError

    def read(self, text: str, file: str, first_line: int) -> Module:
        """Bad text gives the ops before the fault, and sets the module's `error`."""
        raise NotImplementedError

    def read_binary(self, data: Buffer, file: str) -> Module:
        raise NotImplementedError

    def split(self, file: InputFile, sample: Sample) -> list[Dump] | None:
        """The dumps of a file that may hold several. None makes the whole file one, and [] disowns it."""
        return None

    def is_complete(self, text: str) -> bool:
        """False if the text evidently ends too soon. Asked of each file of a directory, so be quick."""
        return True

    def normalized(self, text: str) -> str:
        """The text without what varies between two prints of the same IR."""
        return text

    def comparable(self, text: str) -> str:
        """The text without what varies between two compilations of the same program, such as locations.

        This saves time. What it leaves in is found to be no difference by parsing.
        """
        return text

    # The rest is for formats that tools print among other output.

    def split_printed(self, text: str, headed: bool) -> Printed:
        """The first dump in a piece of a log. With `headed`, a header stood just above the text."""
        return Printed("", text, "") if headed else Printed("", "", text, complete=False)

    def without_result(self, text: str) -> str:
        """The end of a log, without the IR that the tool wrote as its result."""
        printed = self.split_printed(text, headed=False)
        return printed.lead + printed.tail

    def find_in_text(self, file: str, text: str) -> list[Dump]:
        """The graphs in a text that is neither IR nor a log of passes, such as a bug report."""
        return []

    def mentioned(self, module: Module, text: str, located: list[Operation]) -> Mention:
        """The op that a diagnostic is about, by its words. `located` are those at its location, if any are."""
        return Mention([], exact=False)

    # The rest is for formats whose passes may print one function alone.

    def pieced_together(self, text: str) -> str:
        """A text in which some ops stand as they were printed alone, mended so that the compiler can read it."""
        return text

    def outline(self, text: str) -> Unit:
        """The outermost op, with the functions and modules in it."""
        return Unit("", None, 0, len(text))

    def alias_expander(self, text: str) -> Callable[[str], str]:
        """A function that makes a piece of this text readable without the rest, such as by expanding aliases."""
        return str

    def unrelated(self, first: str, second: str) -> bool:
        """Whether two dumps with the same symbols come from different inputs."""
        return False


def narrowed(ops: list[Operation], test: Callable[[Operation], bool]) -> list[Operation]:
    """The ops that pass the test, or all if none does. It helps to write `mentioned`."""
    return [op for op in ops if test(op)] or ops


def leaves_braces_open(text: str, comment: str) -> bool:
    """A test for `is_complete` to use. Braces in strings, or after the pattern `comment`, do not count."""
    if text.count("{") == text.count("}"):
        return False
    bare = re.sub(rf"{STRING}|{comment}.*", "", text)
    return bare.count("{") > bare.count("}")


FORMATS = Seam[Format]("FORMATS")
UNREAD_FORMATS = Seam[tuple[str | bytes, str]]("UNREAD_FORMATS")
"""Formats that are only named: a pattern for the start of the text or bytes, and what to tell the user."""
