"""From a scene to positions, by way of Graphviz."""
