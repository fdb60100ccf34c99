"""CPU time to read an HLO instruction, beside that to read an MLIR op. The target is at most 2×."""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import within
from passlens import examples
from passlens.inputs import gather
from passlens.ir import Module
from passlens.plugins.mlir.reader import read_mlir
from passlens.plugins.xla.hlo.parser import read_hlo

TARGET = 2.0


def repeated(copies: int) -> tuple[str, str]:
    """The sharded JAX example's final HLO and its StableHLO, each with its functions copied under new names."""
    files = gather(str(Path(examples.__file__).with_name("jax_sharded_train.tar.xz")))
    hlo, mlir = (
        next(bytes(file.data).decode() for file in files if file.name.endswith(ending))
        for ending in ("after_optimizations.txt", "_compile.mlir")
    )
    start = hlo.index("\n%")
    computations = hlo[start:].replace("ENTRY ", "")
    hlo = hlo[:start] + "".join(re.sub(r"%[\w.-]+", rf"\g<0>.{n}", computations) for n in range(copies))
    start, end = mlir.index("  func.func"), mlir.rindex("\n} loc")
    functions = "\n".join(re.sub(r"@(?!mesh)\w+", rf"\g<0>_{n}", mlir[start:end]) for n in range(copies * 3))
    return hlo, mlir[:start] + functions + mlir[end:]


def microseconds_for_each(read: Callable[[str, str], Module], text: str) -> float:
    began = time.process_time()
    module = read(text, "input")
    seconds = time.process_time() - began
    if module.error:
        sys.exit(module.error.describe("input"))
    return seconds * 1e6 / sum(not op.implied for op in module.operations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="an HLO text and an MLIR text (default: generated ones)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    hlo, mlir = [path.read_text(encoding="utf-8") for path in args.files] or repeated(200)
    runs = [(microseconds_for_each(read_hlo, hlo), microseconds_for_each(read_mlir, mlir)) for _ in range(args.runs)]
    instruction, op = map(min, zip(*runs, strict=True))
    sys.exit(not within(TARGET, "an HLO instruction and an MLIR op", instruction, op, "µs"))


if __name__ == "__main__":
    main()
