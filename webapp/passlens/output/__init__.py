"""From a scene and its positions to SVG, PNG, DOT and JSON."""
