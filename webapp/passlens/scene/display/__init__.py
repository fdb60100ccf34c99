"""From the open boxes of a graph to the elements of a scene."""
