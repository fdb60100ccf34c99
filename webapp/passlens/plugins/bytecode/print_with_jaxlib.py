"""Prints the bytecode on standard input. It runs as a process of its own, as MLIR aborts on some damaged input."""

import sys
from importlib import import_module


def main() -> None:
    ir = import_module("jaxlib.mlir.ir")
    stablehlo = import_module("jaxlib.mlir.dialects.stablehlo")
    registry = ir.DialectRegistry()
    import_module("jaxlib.mlir._mlir_libs._jax_mlir_ext").register_dialects(registry)
    context = ir.Context()
    context.append_dialect_registry(registry)
    context.allow_unregistered_dialects = True
    stablehlo.register_dialect(context)
    import_module("jaxlib.mlir.dialects.chlo").register_dialect(context)
    import_module("jaxlib.mlir.dialects.sdy").register_dialect(context)
    import_module("jaxlib.mlir.dialects.mhlo").register_mhlo_dialect(context)
    context.load_all_available_dialects()
    data = sys.stdin.buffer.read()
    if data[5:].startswith(b"StableHLO_"):
        module = stablehlo.deserialize_portable_artifact(context, data)
    else:
        module = ir.Module.parse(data, context)
    module.operation.print(file=sys.stdout.buffer, binary=True, enable_debug_info=True)


if __name__ == "__main__":
    main()
