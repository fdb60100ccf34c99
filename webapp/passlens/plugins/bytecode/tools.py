"""Each dialect encodes its own types and attributes, so only a real tool can print bytecode. This finds one."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from passlens.errors import InputError
from passlens.patterns import lazy_pattern
from passlens.plugins.bytecode.converter import MAGIC

TOOL_VARIABLE = "PASSLENS_MLIR_OPT"
_TOOL_NAME = lazy_pattern(r"(?!(?:wasm|spirv)-)[\w.-]+-opt(?:-\d+)?(?:\.exe)?")
_SWITCHES = ["--allow-unregistered-dialect", "--mlir-print-debuginfo"]
_SECONDS = 600


def print_bytecode(bytecode: bytes, is_artifact: bool) -> bytes:
    failures = []
    for name, command in _tools(is_artifact):
        try:
            with tempfile.TemporaryDirectory() as folder:
                done = subprocess.run(command, input=bytecode, capture_output=True, cwd=folder, timeout=_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            failures.append(f"{name}: {getattr(error, 'strerror', None) or 'it did not finish'}")
            continue
        if done.returncode == 0 and done.stdout.strip() and not done.stdout.startswith(MAGIC):
            return done.stdout
        failures.append(f"{name}: {_cause(done)}")
    advice = (
        f"`pip install jaxlib` or `iree-base-compiler`, or set {TOOL_VARIABLE} to an *-opt tool that knows its dialects"
    )
    if not failures:
        raise InputError(f"is MLIR bytecode, which needs a tool to print it: {advice}")
    raise InputError(
        f"is MLIR bytecode that no tool could print ({'; '.join(failures[:2])}). Unless it is damaged, {advice}"
    )


def _cause(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = done.stderr.decode(errors="replace").splitlines()
    line = next((line for line in lines if "error: " in line), lines[-1] if lines else f"exit status {done.returncode}")
    return line.partition("error: ")[2][:200] or line[:200]


def _tools(is_artifact: bool) -> Iterator[tuple[str, list[str]]]:
    """Each reads bytecode on its standard input. Those that turn an artifact back into StableHLO come first."""
    if named := os.environ.get(TOOL_VARIABLE):
        program, *words = [named] if Path(named).is_file() else shlex.split(named) or [named]
        yield (
            Path(program).name,
            [str(Path(program).resolve()) if Path(program).is_file() else program, *words, *_SWITCHES],
        )
        return
    programs = _programs()
    if python := _python_with_jaxlib():
        yield "jaxlib", [python, str(Path(__file__).with_name("print_with_jaxlib.py"))]
    if is_artifact and (path := programs.get("stablehlo-translate")):
        yield "stablehlo-translate", [path, "--deserialize", *_SWITCHES]
    for name in sorted(filter(_TOOL_NAME.fullmatch, programs), key=lambda name: not re.match("(mlir|iree)-opt", name)):
        yield name, [programs[name], *_SWITCHES]


def _python_with_jaxlib() -> str | None:
    """This one, else that of the active virtual or conda environment: passlens is often installed apart from it."""
    if find_spec("jaxlib"):
        return sys.executable
    for root in map(Path, filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))):
        if any(root.glob("lib/python*/site-packages/jaxlib")) or (root / "Lib/site-packages/jaxlib").is_dir():
            return shutil.which("python", path=os.pathsep.join(str(root / name) for name in ("bin", "Scripts", "")))
    return None


def _programs() -> dict[str, str]:
    """The MLIR tools that are installed beside passlens or on PATH. The working directory is never searched."""
    programs: dict[str, str] = {}
    for folder in map(Path, [sysconfig.get_path("scripts"), *os.get_exec_path()]):
        for path in sorted(folder.glob("*-*")) if folder.is_absolute() else ():
            if ("-opt" in path.name or "-translate" in path.name) and path.is_file() and os.access(path, os.X_OK):
                programs.setdefault(path.name, str(path))
    return programs
