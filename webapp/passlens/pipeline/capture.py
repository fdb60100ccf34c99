"""The seam for capture recipes: the switches that make a compiler dump its IR at every pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePath

from passlens.registry import Seam


@dataclass(frozen=True)
class Invocation:
    command: list[str]
    environment: dict[str, str]
    directory: Path
    """Where the dumps belong."""
    dumps_on_stderr: bool = False
    advice: str = ""
    """What to check if nothing was dumped."""


@dataclass(frozen=True)
class Recipe:
    prepare: Callable[[Invocation], Invocation]
    """Adds switches or variables, and keeps those that the user has set."""
    advice: str
    tools: str | None = None
    """A pattern for the names of the programs that it knows. Without one it is for any script, beside the others."""


RECIPES = Seam[Recipe]("RECIPES")


def tool_recipes() -> list[str]:
    return [name for name in RECIPES if RECIPES[name].tools]


def plan_capture(
    command: Sequence[str], environment: Mapping[str, str], directory: Path, recipe: str | None = None
) -> Invocation:
    """The command with dumps switched on. With `recipe`, it takes that tool's switches whatever it is called."""
    plan = Invocation(list(command), dict(environment), directory)
    tool = _tool_of(command) or recipe
    recipes = [RECIPES[tool]] if tool else [one for one in RECIPES.values() if one.tools is None]
    for one in recipes:
        plan = one.prepare(plan)
    advice = [one.advice for one in recipes]
    if not tool:
        switches = " or ".join(f"--{name}" for name in tool_recipes())
        advice.append(f"For a compiler whose name passlens does not know, add {switches}.")
    return replace(plan, advice=" ".join(advice))


def _tool_of(command: Sequence[str]) -> str | None:
    # The tool may follow `time` or `bazel run`, but what follows a switch or a script is that program's argument.
    words = takewhile(lambda word: not word.startswith("-") and not word.endswith(".py"), command)
    names = [PurePath(word).name.rpartition(":")[2].removesuffix(".exe") for word in words]
    return next((one for one in tool_recipes() for name in names if re.fullmatch(RECIPES[one].tools or "", name)), None)
