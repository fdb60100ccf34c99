"""The user's source lines on the page, in whichever format they are spelled."""

GROUPINGS = {"source": f"{__name__}.source_lines:source_functions"}
FACTS = {"origins": f"{__name__}.source_lines:facts"}
SEARCH_FIELDS = {"source": f"{__name__}.source_lines:SEARCH"}
