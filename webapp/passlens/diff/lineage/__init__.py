"""Where added ops came from, and what became of removed ones."""
