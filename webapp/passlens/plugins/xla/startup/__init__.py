"""`passlens capture` puts this folder on PYTHONPATH, so it holds nothing but the one module."""
