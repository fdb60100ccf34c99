"""Wall time of `passlens inspect` beside mlir-opt's, on one module in generic syntax. The target is at most 4×."""

from __future__ import annotations

import argparse
import gzip
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PASSLENS, median_seconds, tool, within

TARGET = 4.0
TENSOR = "tensor<{}x64xf32>"


def synthetic_module(islands: int) -> str:
    """One island for each op, as TensorFlow imports a graph. As in a real one, half of the ops are written alike."""
    lines = ["func.func @main(%x: tensor<0x64xf32>) {", '"tf_executor.graph"() ({']
    value, type = "%x", TENSOR.format(0)
    for n in range(islands):
        result = TENSOR.format(n % 23)
        colocation = f'_class = ["loc:@layer_{n // 20}/w"], ' if n % 2 else ""
        attributes = f'{{{colocation}device = "/device:GPU:{n * 4 // islands}"}}'
        lines += [
            f'%{n}:2 = "tf_executor.island"() ({{',
            f'  %y = "tf.Op{n % 31}"({value}) {attributes} : ({type}) -> {result}',
            f'  "tf_executor.yield"(%y) : ({result}) -> ()',
            f"}}) : () -> ({result}, !tf_executor.control)",
        ]
        value, type = f"%{n}#0", result
    return "\n".join([*lines, '"tf_executor.fetch"() : () -> ()', "}) : () -> ()", "return", "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path, nargs="?", help="a .mlir or .mlir.gz file (default: a generated one)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    mlir_opt = tool("mlir-opt", "mlir-opt-22", package="mlir-22-tools")
    data = args.module.read_bytes() if args.module else synthetic_module(28_000).encode()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "module.mlir")
        path.write_bytes(gzip.decompress(data) if args.module and args.module.suffix == ".gz" else data)
        ours, theirs = median_seconds(
            args.runs, [PASSLENS, "inspect", path], [mlir_opt, "--allow-unregistered-dialect", path]
        )
    sys.exit(not within(TARGET, "passlens inspect and mlir-opt", ours, theirs))


if __name__ == "__main__":
    main()
