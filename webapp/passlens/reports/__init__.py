"""A comparison as a person, a script or a pull request reads it."""
