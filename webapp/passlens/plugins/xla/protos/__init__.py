"""Reads the protos that XLA dumps, by printing them as HLO text. One reader then serves both."""
