"""Shardings and collectives on the page, in whichever format they are spelled."""

NODE_LINES = {name: f"{__name__}.{name}:node_line" for name in ("shardings", "collectives")}
EDGE_MARKS = {"sharding": f"{__name__}.shardings:edge_mark"}
COLOURINGS = {"sharding": f"{__name__}.shardings:COLOURING"}
FACTS = {name: f"{__name__}.{name}:facts" for name in ("shardings", "collectives")}
TABLES = {"collectives": f"{__name__}.collectives:TABLE"}
SEARCH_FIELDS = {
    "sharding": f"{__name__}.shardings:SEARCH",
    "collective": f"{__name__}.collectives:SEARCH",
    "is": f"{__name__}.collectives:FLAGS",
}
