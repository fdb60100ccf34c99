"""The JSON that profilers and other viewers write, as values for `--data`."""

DATA_SOURCES = {"trace": f"{__name__}.sources:read_trace", "model-explorer": f"{__name__}.sources:read_node_data"}
