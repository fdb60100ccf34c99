"""Keeps XLA dumping when a script that `passlens capture` runs sets XLA_FLAGS itself, as many do for their devices.

Python imports this module as it starts. That may be any Python, and one without passlens.
"""

from __future__ import annotations

import os
import sys

DIRECTORY = "PASSLENS_XLA_DUMP_TO"


def with_dump_flags(flags: str, directory: str) -> str:
    """The user's flags, with ours after them. Of two that are alike, XLA takes the last."""
    # XLA takes a value that is no flag for the name of a file of flags.
    if flags.strip() and not flags.lstrip().startswith("-") and os.path.isfile(flags):  # noqa: PTH113 (slow to import)
        with open(flags) as file:  # noqa: PTH123
            flags = file.read()
    escaped = directory.replace("\\", "\\\\").replace('"', '\\"')
    added = [f'--xla_dump_to="{escaped}"']
    if "--xla_dump_hlo_pass_re" not in flags:
        added.append("--xla_dump_hlo_pass_re=.*")
    if "--xla_dump_hlo_as_text" not in flags:  # Asking for any other format turns the text off.
        added.append("--xla_dump_hlo_as_text")
    return " ".join([flags, *added]).strip()


def _keep_flags(directory: str) -> None:
    variables = type(os.environ)
    assign = variables.__setitem__

    def assign_with_flags(self: object, name: str, value: str) -> None:
        ours = name == "XLA_FLAGS" and isinstance(value, str)
        assign(self, name, with_dump_flags(value, directory) if ours else value)  # type: ignore[arg-type]

    variables.__setitem__ = assign_with_flags  # type: ignore[method-assign]


def _run_shadowed() -> None:
    """The installation may have a module of this name too."""
    ours = sys.modules.pop(__name__)
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]  # noqa: PTH120
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        sys.modules[__name__] = ours
        if error.name != __name__:
            raise


if __name__ == "sitecustomize":
    if DIRECTORY in os.environ:
        _keep_flags(os.environ[DIRECTORY])
    _run_shadowed()
