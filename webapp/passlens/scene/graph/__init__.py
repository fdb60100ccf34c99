"""A function as a graph of ops and pins, in the boxes that the IR gives it."""
