"""Writing to the terminal."""

from __future__ import annotations

import sys
from typing import TextIO

from passlens.patterns import lazy_pattern

_CONTROL = lazy_pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_status = ""


def say(text: str = "", err: bool = False) -> None:
    """Print text that may hold users' names: control characters are shown, never obeyed."""
    stream = sys.stderr if err else sys.stdout
    show_status("")
    print(_printable(text, stream), file=stream, flush=True)


def say_json(record: object) -> None:
    """Print one line of strict JSON, in UTF-8 whatever the locale."""
    import orjson

    show_status("")
    sys.stdout.buffer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def show_status(text: str) -> None:
    """A line on stderr that the next status, or the next output, replaces."""
    global _status
    if text or _status:
        blank, _status = " " * len(_status), _printable(text.replace("\n", " "), sys.stderr)
        print(f"\r{blank}\r{_status}", end="", file=sys.stderr, flush=True)


def _printable(text: str, stream: TextIO) -> str:
    visible = text if text.replace("\n", "").isprintable() else _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    return visible.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
