"""`passlens capture`: run a compiler with its dump switches set, then open the dumps."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path, PurePath
from typing import Any

import click

from passlens.cli.serve import serve_command
from passlens.cli.terminal import say
from passlens.errors import InputError, LimitError, PasslensError
from passlens.inputs.text import decode
from passlens.pipeline import open_paths
from passlens.pipeline.capture import Plan, plan_capture, tool_recipes
from passlens.pipeline.indexing.diagnostics import worth_showing

_SERVE_OPTIONS = [parameter for parameter in serve_command.params if isinstance(parameter, click.Option)]
_TOOL_OPTIONS = [
    click.Option([f"--{name}", "recipe"], flag_value=name, help=f"Set {name}'s switches, whatever the command's name.")
    for name in tool_recipes()
]


@click.command(params=[*_SERVE_OPTIONS, *_TOOL_OPTIONS], context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the dumps in this new or empty directory.",
)
@click.pass_context
def capture_command(
    context: click.Context, /, command: tuple[str, ...], output: Path | None, recipe: str | None, **serve_options: Any
) -> None:
    """Run a TensorFlow or JAX script, an *-opt tool or iree-compile, and open its passes, even if it fails."""
    with ExitStack() as stack:
        name = next((PurePath(word).name for word in command if word.endswith((".py", ".mlir"))), "capture")
        directory = (output or Path(stack.enter_context(tempfile.TemporaryDirectory()), name)).absolute()
        directory.mkdir(parents=True, exist_ok=True)
        if any(directory.iterdir()):
            raise PasslensError(f"{output}: is not empty, and its files would be mixed with the dumps")
        plan = plan_capture(command, os.environ, directory, recipe)
        log = directory / "stderr.log"
        status = _run(plan, log)
        _report(plan, log, status)
        context.invoke(serve_command, paths=(str(directory),), **serve_options)


def _run(plan: Plan, log: Path) -> int:
    say(f"Running {shlex.join(plan.command)}", err=True)
    with log.open("wb") as stderr:
        try:
            # Its output goes to stderr, so that the first line on stdout is the address, as with `serve`.
            process = subprocess.Popen(plan.command, env=plan.environment, stdout=sys.stderr, stderr=stderr)
        except OSError as error:
            log.unlink()
            raise PasslensError(f"{plan.command[0]}: cannot be run: {error.strerror}") from None
        with process, suppress(KeyboardInterrupt):  # Ctrl-C reaches the command too. Its dumps so far are opened.
            process.wait()
        return process.wait()


def _report(plan: Plan, log: Path, status: int) -> None:
    """Repeats what the command had to say, as its stderr went to the log."""
    ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    try:
        document = open_paths([str(log.parent)])
    except InputError as error:
        if isinstance(error, LimitError):
            raise
        _repeat([worth_showing(decode(log.read_bytes()))])
        raise PasslensError(
            f"{plan.command[0]} {ending} and dumped no IR{'' if status else '. ' + plan.advice}"
        ) from None
    messages = (
        [dump.diagnostics for dump in document.dumps]
        if plan.dumps_on_stderr
        else [worth_showing(decode(log.read_bytes()))]
    )
    _repeat(messages)
    say(f"{plan.command[0]} {ending}, leaving {len(document.dumps)} dumps.", err=True)
    if log.stat().st_size == 0:
        log.unlink()


def _repeat(messages: list[str]) -> None:
    for message in filter(None, messages):
        say(message, err=True)
