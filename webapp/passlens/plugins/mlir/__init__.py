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
FORMATS = {"mlir": f"{__name__}.format:FORMAT"}
LOG_MARKERS = {"mlir": f"{__name__}.dumps.headers:HEADERS"}
CONVENTIONS = {"mlir-tree": f"{__name__}.dumps.headers:arrange_tree"}
RECIPES = {"mlir": f"{__name__}.capture:OPT"}
TRAITS = {
    "*.*": f"{__name__}.traits:ANY_DIALECT",
    "hw": f"{__name__}.traits:CIRCT",
    **{name: f"{__name__}.traits:{name.upper()}" for name in ("affine", "builtin", "linalg", "memref", "scf", "shape")},
}
TYPES = {
    "(tensor|memref|vector|complex|tuple)<": f"{__name__}.types:read_builtin",
    "!quant": f"{__name__}.types:read_quantized",
}
DIFF_RULES = {"mlir": f"{__name__}.comparing:RULES"}
NOTATIONS = {"mlir": f"{__name__}.notation:NOTATION"}
SIGNATURES = {
    "mlir": (
        " IR Dump (?:Before|After) ",
        r"%[\w$.:-]+ = \"?[a-zA-Z_]\w*\.[a-zA-Z_]",
        r"(?:^|\s)(?:func|module|[a-z_]\w*\.[\w.]+) (?:private |public |nested )?@[\w\"$][^ ]*(?:\(| \{| attributes)",
        r"(?:^|\s)module (?:attributes \{|\{[\s}])",
        r"\"\w+\.[\w.]+\"\((?:%.*)?\) [:({<]",
    )
}
FLOPS = {
    "linalg": f"{__name__}.flops:LINALG",
    **dict.fromkeys(("arith", "math", "complex"), f"{__name__}.flops:SCALAR"),
}
TOOL_OUTPUT = {
    "fatal": ("Stack dump", "PLEASE submit a bug", "LLVM ERROR"),
    "routine": (r"^ *===-+===\n.*\n===-+===\n(?:(?: .*)?\n)*+",),  # A report of times or statistics.
    "caller": ("called from",),
}
COMPLETE_SYNTAX = {"builtin|func|cf|scf|affine|arith|math|complex|index|linalg|tensor|memref|shape": True}
LOWERED_DIALECTS = {r"linalg|memref|scf|affine(?=\.for)|llvm|gpu|spirv": True}
