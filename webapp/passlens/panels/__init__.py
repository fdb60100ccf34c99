"""What the viewer's panels say about a module: the facts in an op's details, and tables. Plugins add to both."""
