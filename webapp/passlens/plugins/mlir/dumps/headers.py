"""The header that MLIR's pass manager prints above each dump, and the directory tree that it can print to."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import Any, Literal

from passlens.patterns import lazy_pattern
from passlens.pipeline.conventions import Folder, LogConvention
from passlens.pipeline.dump import Dump
from passlens.pipeline.indexing.diagnostics import tells_of_failure
from passlens.plugins.mlir.dumps.chosen import marked_if_chosen
from passlens.plugins.mlir.dumps.errors import failed_pass
from passlens.plugins.mlir.dumps.printed import starts_as_mlir

_HEADER_STARTS = ("// -----// IR Dump After ", "// -----// IR Dump Before ")
_HEADER_END = lazy_pattern(r" ?(?://-{3,}|\*\*\*).*")
_SCOPE = lazy_pattern(r" \('[\w$.]+' operation(?:: @(.+))?\)")
# `CSE (cse)`, `CSEPass: cse{options}` or, before 2022, `CSE` alone.
_PASS = lazy_pattern(r"(?P<name>.*?)(?P<failed> Failed)?(?: \((?P<old>[\w.-]*)\)|: (?P<new>[\w.-]*)(?:[{<].*)?)?")
_MODULE = lazy_pattern(r'^(?:module |"builtin.module")', re.MULTILINE)
_TREE_FILE = lazy_pattern(r"((?:\d+_)+)[\w-]+")
_ROLES: dict[str, Literal["inliner", "cleanup"]] = {"Inliner": "inliner", "Canonicalizer": "cleanup"}


class Headers(LogConvention):
    needle = " IR Dump "
    pattern = lazy_pattern(
        r"(?:(?P<usual>// (?:-----//|\*\*\*) (?=IR Dump \w+ ))"
        # A pass may print dumps under a header of its own: `// -----// Pipeliner internal IR Dump After: Lowering`.
        r"|// ?(?:-{3,}+(?://)?|\*{3}) (?:(?P<owner>[\w:.-]+)(?: \w+)*? )?)"
        r"IR Dump (?P<when>Before|After):? (?P<header>.*)"
    )

    def format_of(self, match: re.Match[str]) -> str:
        return "mlir"

    def describe(self, dump: Dump, match: re.Match[str]) -> Dump:
        scope = _SCOPE.search(match["header"])
        found = _PASS.fullmatch(_HEADER_END.sub("", _SCOPE.sub("", match["header"])).strip())
        assert found
        if not match["usual"]:
            dump = replace(dump, role="inner", within=(match["owner"],) if match["owner"] else ())
        return of_pass(
            dump,
            found["name"] or None,
            when="before" if match["when"] == "Before" else "after",
            argument=found["old"] or found["new"] or None,
            failed=bool(found["failed"]),
            whole=scope is not None,
            function=scope[1] and scope[1].strip('"') if scope else printed_function(dump),
        )

    def is_comment(self, lead: str, tail: str) -> bool:
        # A module after the dump is the tool's result.
        return starts_as_mlir(lead) or (starts_as_mlir(tail) and not _MODULE.search(tail))

    def is_cut(self, tail: str) -> bool:
        last_line = tail.rpartition("\n")[2].lstrip()
        return bool(last_line) and any(start.startswith(last_line) for start in _HEADER_STARTS)

    def finish(self, dumps: list[Dump]) -> list[Dump]:
        return _with_failure(marked_if_chosen(dumps))


HEADERS = Headers()


def _with_failure(dumps: list[Dump]) -> list[Dump]:
    """A pass that crashes prints no after dump, and only the error may name it."""
    last = dumps[-1]
    if any(dump.failed for dump in dumps):
        return dumps
    outer = next((dump for dump in reversed(dumps) if dump.role != "inner"), last)
    name, function = failed_pass(last.diagnostics) or (None, None)
    if outer is not last and outer.when == "before" and tells_of_failure(last.diagnostics):
        return [replace(dump, failed=True) if dump is outer else dump for dump in dumps]
    if name is None or not last.content.complete:
        return dumps
    input_of_failed = replace(last, title="", argument=None, role=None, within=(), when="before", failed=True)
    failed = of_pass(input_of_failed, name, function=function or last.function, part=1)
    return [*dumps[:-1], replace(last, diagnostics=""), failed]


def of_pass(dump: Dump, name: str | None, **fields: Any) -> Dump:
    """The dump with its pass's name, and what that name tells."""
    title = "nested passes" if name and name.endswith(("OpToOpPassAdaptor", "OpPipelineAdaptorPass")) else dump.title
    role = dump.role or _ROLES.get((name or "").removesuffix("Pass"))
    return replace(dump, pass_name=name, title=title, role=role, **fields)


def printed_function(dump: Dump) -> str | None:
    """The symbol that a nested pass ran on, where it printed that op alone."""
    root = dump.content.root
    return None if root.is_module else root.symbol


def arrange_tree(folder: Folder) -> list[Dump]:
    """`--mlir-print-ir-tree-dir` writes a folder and a counter for each level of nesting."""
    places = {dump: place for dump in folder.dumps if (place := _place_in_tree(dump))}
    return sorted(places, key=places.__getitem__)


def _place_in_tree(dump: Dump) -> list[tuple[str, int]]:
    found = _TREE_FILE.fullmatch(dump.stem)
    if found is None or not (dump.pass_name or (dump.format == "mlir" and not dump.content.size)):
        return []
    counters = [int(counter) for counter in found[1].split("_")[:-1]]
    levels = [*[""] * len(counters), *posixpath.dirname(dump.file).split("/")][-len(counters) :]
    return list(zip(["", *levels[1:]], counters, strict=True))
