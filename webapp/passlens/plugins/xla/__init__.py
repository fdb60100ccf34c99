"""XLA: HLO, the dialects StableHLO, MHLO, CHLO and Shardy, and the dumps of XLA and JAX."""

SYNTAX = {dialect: f"{__name__}.syntax:{dialect.upper()}" for dialect in ("stablehlo", "mhlo", "chlo", "sdy")}
FORMATS = {"hlo": f"{__name__}.hlo.format:FORMAT"}
CONVENTIONS = {"xla": f"{__name__}.dumps.directory:arrange"}
RECIPES = {"xla": f"{__name__}.capture:RECIPE"}
TRAITS = {
    "hlo": f"{__name__}.hlo.traits:HLO",
    "sdy": f"{__name__}.stablehlo:SHARDY",
    "vhlo": f"{__name__}.vhlo:op_traits",
    **dict.fromkeys(("stablehlo", "mhlo"), f"{__name__}.stablehlo:OPS"),
}
TYPES = {
    r"!vhlo\.": f"{__name__}.vhlo:read_type",
    r"(b\(|\(*)(pred|token|opaque|bf16|[sufc]\d+\w*)\[|\(+\)(,|\)|$)": f"{__name__}.hlo.shapes:parse_shape",
}
ATTRIBUTES = {"jax.result_info": f"{__name__}.stablehlo:RESULT_NAME"}
PARTITIONINGS = {"xla": f"{__name__}.devices:read_partitioning"}
SHARDINGS = dict.fromkeys(
    ("sdy.sharding", "mhlo.sharding", "sharding", "out_sharding", "out_shardings", "_XlaShardingV2", "_XlaSharding"),
    f"{__name__}.shardings:read_sharding",
)
_KINDS = "(ragged.)?all.(reduce|gather|to.all)|reduce.scatter|collective.(permute|broadcast)"
COLLECTIVES = {
    rf"({_KINDS})(-start)?|send|(stablehlo|mhlo)\.({_KINDS})": f"{__name__}.collectives:read_collective",
    rf"sdy\.({_KINDS})": f"{__name__}.collectives:read_shardy_collective",
    r"(tfg?\.)?(Collective(Reduce(Scatter)?|Gather|AllToAll|Permute|BcastSend)(V\d)?|Xla(AllReduce|ReduceScatter)"
    r"|CrossReplicaSum|AllToAll|NcclAllReduce)": f"{__name__}.collectives:read_tensorflow_collective",
}
DIFF_RULES = {
    "hlo": f"{__name__}.comparing:HLO_RULES",
    **dict.fromkeys(("mlir", "graphdef"), f"{__name__}.comparing:SHARDING_RULES"),
}
CONVERSIONS = {"mlir hlo": f"{__name__}.comparing:ToHlo", "graphdef hlo": f"{__name__}.comparing:FromTensorFlow"}
NODE_LINES = {"hlo": f"{__name__}.annotations:layout_line"}
FACTS = {"hlo": f"{__name__}.annotations:facts"}
NOTATIONS = {"hlo": f"{__name__}.notation:NOTATION"}
FLOPS = dict.fromkeys(("hlo", "stablehlo", "mhlo"), f"{__name__}.flops:RULES")
COLUMN_TITLES = {"op": ("hloop", "hloopname"), "scope": ("hlomodule",)}
LOG_MARKERS = {"xla": f"{__name__}.dumps.log:HEADERS"}
SIGNATURES = {
    "hlo": (
        # A module's name, alone or inside an HloProto or a snapshot.
        rb"(?:[\n\x1a][\x80-\xff]{0,4}[^\x80-\xff]){1,3}[ -~]+\x12",
        r"(?:^|\s)(?:HloModule \S|ENTRY \S+ [({]|hlo_module:? \{|computations:? \{)",
        r"\S = \(?[a-z]+\d*\w*\[[\d,]*\]\S* [a-z-]+\(",
    )
}
# JAX's branches, and its transformations such as `jvp(f)`.
STOCK_NAMES = {r"branch_\d+_fun": True, r"\w*\(.*\)": True, r"result(\[\d+\])*": True}
COMPLETE_SYNTAX = {"stablehlo|mhlo|chlo": True}
# JAX names a transformation of a function with no name so: `transpose(jvp())`.
EMPTY_SCOPES = {r"(\w+\()+\)+": True}
