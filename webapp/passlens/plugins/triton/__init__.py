"""Triton: its dialects, the layouts of its tensors, and the stages that it dumps."""

SYNTAX = {name: f"{__name__}.syntax:{name.upper()}" for name in ("tt", "ttg")}
TRAITS = {"tt": f"{__name__}.traits:TT", **dict.fromkeys(("ttg", "triton_gpu", "ttng"), f"{__name__}.traits:TTG")}
TYPES = {r"!(tt|ttg)\.(ptr|memdesc)<": f"{__name__}.traits:read_type"}
NODE_LINES = {"triton": f"{__name__}.layouts:node_line"}
EDGE_MARKS = {"triton": f"{__name__}.layouts:edge_mark"}
COLOURINGS = {"layout": f"{__name__}.layouts:COLOURING"}
SEARCH_FIELDS = {"layout": f"{__name__}.layouts:SEARCH"}
CONVENTIONS = {"triton": f"{__name__}.dumps:arrange"}
RECIPES = {"triton": f"{__name__}.dumps:RECIPE"}
FLOPS = dict.fromkeys(("tt", "ttng"), f"{__name__}.traits:FLOPS")
LOWERED_DIALECTS = {"ttg": True}
