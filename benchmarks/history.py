"""`passlens history` over a large log, beside `sha256sum` on the same file (target: 15×)."""

from __future__ import annotations

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inspect_mlir import seconds
from benchmarks.live_server import PASSLENS

TARGET = 15.0
PASSES = ("Canonicalizer (canonicalize)", "CSE (cse)", "SymbolDCE (symbol-dce)", "SCCP (sccp)")
TENSOR = "tensor<8x8xf32>"


def layers(count: int, edited: set[int]) -> str:
    """Residual layers, numbered as a printer does: an edit shortens its layer and so renames every later value."""
    lines, last = list[str](), "%x"

    def add(op: str) -> str:
        lines.append(f"    %{len(lines)} = stablehlo.{op} : {TENSOR}")
        return f"%{len(lines) - 1}"

    for layer in range(count):
        weight = add("constant dense<5.000000e-01>")
        scaled = add(f"multiply {last}, {weight}")
        active = add(f"logistic {scaled}") if layer in edited else add(f"tanh {add(f'divide {scaled}, {weight}')}")
        last = add(f"add {last}, {add(f'negate {active}')}")
    head = f"module {{\n  func.func @main(%x: {TENSOR}) -> {TENSOR} {{"
    return "\n".join([head, *lines, f"    return {last} : {TENSOR}", "  }", "}\n"])


def log(dumps: int, ops: int) -> Iterator[str]:
    """One pass in four edits a layer, or undoes that."""
    choose, edited = random.Random(0), set[int]()
    for _ in range(dumps // len(PASSES)):
        text = layers(ops // 6, edited)
        yield from (f"// -----// IR Dump After {name} //----- //\n{text}\n" for name in PASSES)
        edited ^= {choose.randrange(ops // 6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dumps", type=int, default=3000)
    parser.add_argument("--ops", type=int, default=3600, help="in each dump")
    args = parser.parse_args()
    checksum = ["sha256sum"] if shutil.which("sha256sum") else ["shasum", "-a", "256"]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "passes.log")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(log(args.dumps, args.ops))
        line = args.ops // 12 * 6 + 8  # The `negate` of the middle layer.
        ours = seconds([PASSLENS, "history", path, "--dump", "0", "--line", str(line)])
        theirs = seconds([*checksum, path])
        print(f"{path.stat().st_size / 1e6:.0f} MB, {args.dumps} dumps")
    print(f"passlens history {ours:.2f} s, sha256sum {theirs:.2f} s: {ours / theirs:.1f}× (target: {TARGET:g}×)")
    sys.exit(int(ours > TARGET * theirs))


if __name__ == "__main__":
    main()
