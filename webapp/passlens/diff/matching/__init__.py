"""Which op of one module is which op of the other."""
