"""How two matched ops differ."""
