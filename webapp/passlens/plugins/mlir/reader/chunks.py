"""The chunks of a lit test."""

from passlens.patterns import lazy_pattern

_MARKER = lazy_pattern(r"//[ \xa0]-----[^\S\n]*+(?:\n|\Z)")


def split_chunks(text: str) -> list[tuple[str, int]]:
    """The text between `// -----` lines, each part with its first line. An empty chunk keeps its place."""
    chunks, start, line = [], 0, 1
    for marker in _MARKER.finditer(text):
        line_start = text.rfind("\n", 0, marker.start()) + 1
        if not text[line_start : marker.start()].strip():
            chunks.append((text[start:line_start], line))
            line += text.count("\n", start, line_start) + 1
            start = marker.end()
    return [*chunks, (text[start:], line)]
