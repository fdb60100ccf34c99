"""IREE's dialects: its dispatches, their regions and executables, and the devices that they run on."""

SYNTAX = {name: f"{__name__}.syntax:{name.upper()}" for name in ("flow", "stream", "hal", "iree_tensor_ext")}
TRAITS = {name: f"{__name__}.traits:{name.upper()}" for name in ("flow", "stream", "hal", "util", "vm")}
TRAITS["iree_tensor_ext"] = f"{__name__}.traits:TENSOR_EXTENSIONS"
ATTRIBUTES = {
    **dict.fromkeys(("affinity", "stream.affinity", "target"), f"{__name__}.traits:AFFINITY"),
    "iree.abi.affinity": f"{__name__}.traits:ABI_AFFINITY",
    "iree.abi.name": f"{__name__}.traits:ABI_NAME",
}
DIFF_RULES = {"mlir": f"{__name__}.traits:COMPARING"}
TYPES = {r"!(flow|iree_tensor_ext)\.dispatch\.tensor<|!stream\.resource<": f"{__name__}.traits:read_type"}
RECIPES = {"iree": f"{__name__}.capture:RECIPE"}
LOWERED_DIALECTS = {"flow|stream|hal|vm": True}
