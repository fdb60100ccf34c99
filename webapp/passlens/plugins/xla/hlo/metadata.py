"""Turns an instruction's `metadata`, and the module's tables of stack frames, into a location."""

from __future__ import annotations

from passlens.ir.attributes import quote
from passlens.ir.locations import SourceFrame, spell_frame
from passlens.patterns import lazy_pattern
from passlens.plugins.xla.hlo.tokens import GAP, STRING, unescape

_TITLE = lazy_pattern(rf"{GAP}(FileNames|FunctionNames|FileLocations|StackFrames)\b(?!\s*[({{])")
_ROW = lazy_pattern(rf"{GAP}(\d{{1,9}})\s*+({STRING}|\{{[^{{}}]*+\}})")
_FIELD = lazy_pattern(rf"(\w++)\s*+=\s*+({STRING}|\d{{1,18}})")
_MERGED = lazy_pattern(r'"((?:[^:]*?/)??)\((.*:.*)\)"')
_USUAL = lazy_pattern(r'\{op_name=("[^"\\\n]*+")(?: stack_frame_id=(\d++))?\}')


def read_frames(text: str, at: int) -> tuple[dict[str, str], int]:
    """The tables that start here, if any, as one location alias for each stack frame; and where they end."""
    tables: dict[str, dict[int, str]] = {}
    while title := _TITLE.match(text, at):
        rows, at = tables.setdefault(title[1], {}), title.end()
        while row := _ROW.match(text, at):
            rows[int(row[1])], at = row[2], row.end()
    files, functions = (tables.get(title, {}) for title in ("FileNames", "FunctionNames"))
    places = {}
    for number, written in tables.get("FileLocations", {}).items():
        place = _numbers(written)
        file, function = (
            files.get(place.get("file_name_id", 0), ""),
            functions.get(place.get("function_name_id", 0), ""),
        )
        frame = SourceFrame(unescape(file), place.get("line", 0), place.get("column", 0), unescape(function))
        places[number] = spell_frame(frame)
    frames = {number: _numbers(written) for number, written in tables.get("StackFrames", {}).items()}
    # XLA prints each parent's number plus one, so that 1 means none. A table with a 0 in it has the true numbers.
    excess = int(all(frame.get("parent_frame_id") for frame in frames.values()))
    aliases = {}
    for number, fields in frames.items():
        own, parent = (
            places.get(fields.get("file_location_id", 0), "unknown"),
            fields.get("parent_frame_id", 0) - excess,
        )
        aliases[f"#frame{number}"] = f"loc(callsite({own} at #frame{parent}))" if parent in frames else f"loc({own})"
    return aliases, at


def location(metadata: str, frames: dict[str, str]) -> str | None:
    """`"op_name"(stack)`, or as much of that as is stated."""
    if usual := _USUAL.fullmatch(metadata):
        name, frame, fields = usual[1], f"#frame{usual[2]}", {}
    else:
        fields = dict(_FIELD.findall(metadata))
        name, frame = quote(unescape(fields.get("op_name", ""))), f"#frame{fields.get('stack_frame_id')}"
    name, *merged = _names(name)
    first = _with_stack(name, frame if frame in frames else None, fields, metadata)
    return f"fused[{', '.join([first or 'unknown', *merged])}]" if merged else first


def _names(quoted: str) -> list[str]:
    """XLA names an instruction that was merged from several `a;b`, or `scope/(a:b)`. It has the first one's stack."""
    if ";" in quoted:
        return [f'"{name}"' for name in dict.fromkeys(quoted[1:-1].split(";"))]
    if ":" in quoted and (merged := _MERGED.fullmatch(quoted)):
        return [f'"{merged[1]}{name}"' for name in dict.fromkeys(merged[2].split(":"))]
    return [quoted]


def _with_stack(name: str, frame: str | None, fields: dict[str, str], metadata: str) -> str | None:
    if frame:
        return f"{name}({frame})"
    if fields.get("source_file", '""') != '""':
        place = _numbers(metadata)
        source = SourceFrame(
            unescape(fields["source_file"]), place.get("source_line", 0), place.get("source_column", 0)
        )
        return f"{name}({spell_frame(source)})"
    return None if name == '""' else name


def _numbers(fields: str) -> dict[str, int]:
    return {key: int(value) for key, value in _FIELD.findall(fields) if value[0] != '"'}
