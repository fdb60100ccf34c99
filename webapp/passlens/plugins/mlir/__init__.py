"""MLIR: its text, its upstream dialects, and the logs of its tools."""

_SYNTAX_MODULES = {
    "affine": "affine",
    "builtin": "builtin func cf std",
    "loops": "scf async gpu",
    "numeric": "llvm arith math complex index quant",
    "shaped": "tensor memref bufferization linalg vector shape",
}
SYNTAX = {
    dialect: f"{__name__}.syntax.{module}:{dialect.upper()}"
    for module, dialects in _SYNTAX_MODULES.items()
    for dialect in dialects.split()
}
