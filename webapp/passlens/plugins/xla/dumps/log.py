"""With `--xla_dump_to=-`, XLA prints each dump to stdout, under the name that its file would have had."""

from __future__ import annotations

import re
from dataclasses import replace

from passlens.patterns import lazy_pattern
from passlens.pipeline.conventions import LogConvention
from passlens.pipeline.dump import Dump

_NO_MESSAGE = lazy_pattern(r"(?s:\*\*\* Begin module_.*?)?\*\*\* End module_.*|.*Refusing to write module_.*")
"""What XLA prints between its dumps: their last lines, and reports such as the buffer assignment."""


class _Headers(LogConvention):
    needle = "*** Begin module_"
    pattern = lazy_pattern(
        r"\*\*\* Begin (module_\d+\..*(?:\.(?:before|after)_[^.]*|_after_optimizations)\.txt) \*\*\*"
    )

    def format_of(self, match: re.Match[str]) -> str:
        return "hlo"

    def describe(self, dump: Dump, match: re.Match[str]) -> Dump:
        return replace(dump, title=match[1])

    def finish(self, dumps: list[Dump]) -> list[Dump]:
        """Names that repeat come from a second run, whose modules are numbered from 0 again."""
        from passlens.plugins.xla.dumps.directory import into_streams

        ordered, left = [], [dump for dump in dumps if self.pattern.match(f"*** Begin {dump.title} ***")]
        others = [dump for dump in dumps if dump not in left]
        while left:
            run, left = into_streams([(dump.title, dump) for dump in left])
            ordered.append([replace(dump, diagnostics=_NO_MESSAGE.sub("", dump.diagnostics).strip()) for dump in run])
        if len(ordered) > 1:
            ordered = [[dump.qualified(f"run {at}") for dump in run] for at, run in enumerate(ordered, 1)]
        return [dump for run in ordered for dump in run] + others


HEADERS = _Headers()
