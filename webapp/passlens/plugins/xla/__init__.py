"""XLA: HLO, and the dialects StableHLO, MHLO, CHLO and Shardy."""

SYNTAX = {dialect: f"{__name__}.syntax:{dialect.upper()}" for dialect in ("stablehlo", "mhlo", "chlo", "sdy")}
TRAITS = dict.fromkeys(("stablehlo", "mhlo"), f"{__name__}.stablehlo:OPS")
ATTRIBUTES = {"jax.result_info": f"{__name__}.stablehlo:RESULT_NAME"}
