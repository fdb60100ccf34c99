"""TensorFlow: its protos, its dialects and devices, and the dumps of its compilers."""

_SYNTAX_MODULES = {
    "executor": "tf_executor tf_device tfr",
    "tfg": "tfg tf_type",
    "tfrt": "tfrt tfrt_test tfrt_dht tfrt_fallback_async corert mlrt tf_mlrt",
}
SYNTAX = {
    dialect: f"{__name__}.syntax.{module}:{dialect.upper()}"
    for module, dialects in _SYNTAX_MODULES.items()
    for dialect in dialects.split()
}
FORMATS = {"graphdef": f"{__name__}.format:FORMAT"}
NOT_INPUT_BESIDE = dict.fromkeys(
    ["saved_model.pb", "saved_model.pbtxt"], frozenset({"variables", "assets", "fingerprint.pb", "keras_metadata.pb"})
)
LOG_MARKERS = {"tensorflow": f"{__name__}.dumps.names:FOOTERS"}
CONVENTIONS = {"tensorflow": f"{__name__}.dumps.directory:arrange"}
RECIPES = {"tensorflow": f"{__name__}.capture:RECIPE"}
