"""Files that people try to open but passlens does not read, each with the way to get IR from it."""

UNREAD_FORMATS = {
    "ort": (rb"....ORTM", "ONNX Runtime's own format, which passlens does not read. Save the model as .onnx"),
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
    "onnx-text": (r"ir_version: \d", "an ONNX model as text. Make it binary with `onnx.save(onnx.load(FILE), OUT)`"),
    "git-lfs": (r"version https://git-lfs", "a Git LFS pointer. Fetch the file itself with `git lfs pull`"),
    "html": (r"(?i:<!doctype html|<html)", "a web page. If it was downloaded, fetch the raw file instead"),
}
