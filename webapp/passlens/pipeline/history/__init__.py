"""What the passes did: to one op, to the counts of ops, and to the matches of a search."""
