"""TensorFlow: its protos, its dialects and devices, and the dumps of its compilers."""
