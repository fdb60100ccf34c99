"""What MLIR's tools print: their logs, their dump directories and their errors."""
