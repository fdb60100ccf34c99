"""The switches that make IREE's compiler print its IR at every pass."""

from functools import partial

from passlens.pipeline.capture import Recipe
from passlens.plugins.mlir.capture import ADVICE, with_switches

# IREE runs hundreds of passes on each dispatch, too many to print the whole module at each.
RECIPE = Recipe(partial(with_switches, module_scope=False), ADVICE, "iree-compile")
