"""XLA: HLO, and the dialects StableHLO, MHLO, CHLO and Shardy."""

SYNTAX = {dialect: f"{__name__}.syntax:{dialect.upper()}" for dialect in ("stablehlo", "mhlo", "chlo", "sdy")}
FORMATS = {"hlo": f"{__name__}.hlo.format:FORMAT"}
TRAITS = {"hlo": f"{__name__}.hlo.traits:HLO", **dict.fromkeys(("stablehlo", "mhlo"), f"{__name__}.stablehlo:OPS")}
TYPES = {r"(b\(|\(*)(pred|token|opaque|bf16|[sufc]\d+\w*)\[|\(+\)(,|\)|$)": f"{__name__}.hlo.shapes:parse_shape"}
ATTRIBUTES = {"jax.result_info": f"{__name__}.stablehlo:RESULT_NAME"}
