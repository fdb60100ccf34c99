"""What TensorFlow dumps, to a directory or to stderr."""
