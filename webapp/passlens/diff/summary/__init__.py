"""A diff in plain words."""
