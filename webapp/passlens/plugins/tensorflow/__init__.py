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
