"""Reads HLO, as text or as the protos that XLA dumps, without XLA."""
