"""Real compiler output on small models written for this project. Each example shows one thing."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from passlens.inputs import InputFile, unpack

_DIRECTORY = Path(__file__).parent


class Example(NamedTuple):
    title: str
    description: str
    files: tuple[str, ...]
    view: str = ""
    """The query that it opens with."""

    def sides(self) -> list[list[InputFile]]:
        return [unpack(InputFile(name, (_DIRECTORY / name).read_bytes(), None)) for name in self.files]


EXAMPLES = {
    "devices": Example(
        "Devices",
        "A transformer split over two GPUs and a CPU: what runs where, and what crosses.",
        ("transformer_placed.launch.mlir",),
    ),
    "islands": Example(
        "Islands",
        "What coarsening merged into each island, and the control edges that hold it back.",
        ("v1_nested_loops.coarsened.mlir",),
    ),
    "loops": Example(
        "Loops and branches",
        "Nested loops and conds, recovered from the Switch and Merge nodes of a GraphDef.",
        ("v1_nested_loops.pb",),
    ),
    "quantization": Example(
        "Quantization",
        "A TFLite network, coloured by type: where floats turn into int8 and back.",
        ("convnet_int8.tflite.mlir",),
        "color=type",
    ),
    "diff": Example(
        "A diff",
        "Kernel fusion, before and after in one graph: what was added, removed and changed.",
        ("residual.mlir", "residual.fused.mlir"),
    ),
    "pipeline": Example(
        "A pass pipeline",
        "The dumps of TensorFlow's TPU bridge, pass by pass, up to the one that failed.",
        ("tf_bridge_tpu.tar.gz",),
        "dump=49",
    ),
    "lowering": Example(
        "A lowering",
        "One matmul followed from linalg down to loops. What came of it stays lit at every pass.",
        ("linalg_to_loops.log.gz",),
        "dump=30&base=30&lineage=dbb8273bb0b-181:216.10",
    ),
    "runs": Example(
        "Two compilations",
        "The same passes with another tile size: where the runs part, and how they end.",
        ("tile4.log.gz", "tile2.log.gz"),
    ),
    "sharding": Example(
        "Sharded JAX",
        "A training step on eight devices: its shardings, collectives and fusions.",
        ("jax_sharded_train.tar.xz",),
        "dump=71&table=collectives",
    ),
}
