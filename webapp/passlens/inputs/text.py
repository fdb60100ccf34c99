"""Bytes to text, without what terminals and CI systems add. Every line keeps its number."""

from __future__ import annotations

import re

import webencodings

from passlens.inputs.files import Buffer
from passlens.patterns import lazy_pattern

# Colours and cursor movement, then titles, links and Buildkite's timestamps.
_ESCAPES = lazy_pattern(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def decode(data: Buffer) -> str:
    text: str = webencodings.decode(data[:], "utf-8")[0]
    if "\r" in text:
        text = re.sub(r"\r(?:\r?\n)?", "\n", text)
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def margin_like(sample: str) -> re.Pattern[str] | None:
    """A pattern for what a CI system puts before every line, such as a timestamp, from what it put before one."""
    if not sample or len(sample) > 200:
        return None
    core = sample.rstrip(" \t")
    parts = [r" *+\w++" if part[0].isalnum() else re.escape(part) for part in re.findall(r"[^\W_]\w*|\S", core)]
    return re.compile(rf"^{' *+'.join(parts)}[ \t]{{0,{len(sample) - len(core)}}}", re.MULTILINE)


def without_margin(text: str, margin: re.Pattern[str] | None) -> str:
    """The text as it is, unless its first line has the margin too: one line may start with another's leftovers."""
    return margin.sub("", text) if margin and margin.match(text) else text
