"""Cost as colourings, a table and details. `analysis/cost.py` works it out."""

COLOURINGS = {name: f"{__name__}.overlay:{name.upper()}" for name in ("flops", "bytes", "weights")}
TABLES = {"cost": f"{__name__}.overlay:TABLE"}
FACTS = {"cost": f"{__name__}.overlay:facts"}
