"""The custom syntax of the tfl dialect."""

from passlens.plugins.mlir.reader.syntax import Dialect, Syntax, trailing, wrapper

_CONTROL = "!tfl.control"

TFL = Dialect(
    {"": Syntax(trailing, has_regions=None), "control_node": wrapper("controls", "tfl.yield", _CONTROL)},
    control_types=(_CONTROL,),
)
