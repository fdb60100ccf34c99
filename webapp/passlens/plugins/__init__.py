"""The built-in plugins. Each holds all that passlens knows about one format, family of dialects or compiler."""
