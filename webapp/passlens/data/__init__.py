"""A user's own values for ops: reading them from a table, and finding the ops that its rows name."""
