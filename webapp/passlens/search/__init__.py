"""Finding ops by what they say: the page's search box, `passlens find` and `diff --fail-on`."""
