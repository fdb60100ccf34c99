"""The custom syntax of the dialects of TensorFlow and its runtime."""
