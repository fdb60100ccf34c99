"""XLA: HLO, and the dialects StableHLO, MHLO, CHLO and Shardy."""

SYNTAX = {dialect: f"{__name__}.syntax:{dialect.upper()}" for dialect in ("stablehlo", "mhlo", "chlo", "sdy")}
