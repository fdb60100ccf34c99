"""From a module or a diff, and a view state, to a scene that fits the layout budget."""
