"""The directories that XLA and JAX dump to, as pipelines."""
