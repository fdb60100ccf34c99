"""IREE's dialects."""

TRAITS = {"util": f"{__name__}.traits:UTIL"}
