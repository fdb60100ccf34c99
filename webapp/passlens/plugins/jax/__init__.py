"""JAX: the module that it writes for each function that it compiles."""

CONVENTIONS = {"jax": "passlens.plugins.jax.dumps:arrange"}
RECIPES = {"jax": "passlens.plugins.jax.dumps:RECIPE"}
