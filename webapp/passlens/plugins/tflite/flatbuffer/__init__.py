"""Reads a `.tflite` file into the `tfl` dialect, so that it compares with the converter's dumps."""
