"""Files that people try to open but passlens does not read, each with the way to get IR from it."""

UNREAD_FORMATS = {
    "mlir-bytecode": (
        rb"ML\xefR",
        "MLIR bytecode, which passlens does not read. Get text with `mlir-opt FILE -o FILE.mlir`, using the "
        "*-opt tool that knows its dialects (for StableHLO, `stablehlo-translate --deserialize FILE`)",
    ),
    "tflite": (
        rb"....TFL3",
        "a TFLite flatbuffer, which passlens does not read. Get text with "
        "`flatbuffer_translate --tflite-flatbuffer-to-mlir FILE`, or set `ir_dump_dir` on the converter",
    ),
    "onnx": (
        rb"\x08[\x03-\x10][\x12\x1a\x22\x28\x32\x3a\x42]",
        "an ONNX model, which passlens does not read. Get MLIR with "
        "`iree-import-onnx FILE` or `onnx-mlir --EmitONNXIR FILE`",
    ),
    "hdf5": (
        rb"\x89HDF",
        "an HDF5 file, such as a Keras model, which passlens does not read. `model.export(DIR)` writes a SavedModel",
    ),
    "llvm-bitcode": (
        rb"BC\xc0\xde",
        "LLVM bitcode, which passlens does not read. Get MLIR with `mlir-translate --import-llvm FILE`",
    ),
    "utf-16": (rb"(?:[\t-~]\0){8}|(?:\0[\t-~]){8}", "UTF-16 text with no byte-order mark. Save it as UTF-8"),
    "llvm": (
        r"; ModuleID = |(?:; )?\*\*\* IR Dump ",
        "LLVM IR, which passlens does not read. Get MLIR from one module with `mlir-translate --import-llvm FILE`",
    ),
    "onnx-text": (r"ir_version: \d", "an ONNX model, which passlens does not read. Get MLIR with `iree-import-onnx`"),
    "git-lfs": (r"version https://git-lfs", "a Git LFS pointer. Fetch the file itself with `git lfs pull`"),
    "html": (r"(?i:<!doctype html|<html)", "a web page. If it was downloaded, fetch the raw file instead"),
}
