"""What is no difference between two TFLite models, or between a dump and the model that was written from it."""

from dataclasses import replace

from passlens.diff.rules import DiffRules
from passlens.plugins.mlir.comparing import EXTERNAL_WEIGHTS

# The metadata holds a hash of the model, and so differs whenever anything else does.
MODEL = replace(EXTERNAL_WEIGHTS, ignored_metadata=("CONVERSION_METADATA",))
# A flatbuffer cannot have control outputs, and so does not say that it has none.
DUMP = DiffRules(attributes={"tf.entry_function": lambda value: value.replace('control_outputs = "", ', "")})
