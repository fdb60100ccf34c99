"""Reads a user's values from a file or from Python objects."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, SupportsFloat

from passlens.data.model import Cell, DataSet
from passlens.data.spreadsheets import read_csv
from passlens.data.tables import Line, data_set, is_key_title
from passlens.errors import InputError, LimitError
from passlens.inputs import InputFile
from passlens.inputs.text import decode
from passlens.patterns import lazy_pattern
from passlens.registry import Seam

MAX_DATA_BYTES = 256 << 20
_JSON_START = lazy_pattern(r'\s*+(?:(?://|```).*+\s*+)*+(?:\{\s*["}]|\[\s*[][{"])')
_SPACE = lazy_pattern(r"\s*")

DATA_SOURCES = Seam[Callable[[str, Any], DataSet | None]]("DATA_SOURCES")
"""For the JSON that other tools write. Each is given a file's name and its content, and gives None for another's."""


def read_data(path: str, files: Sequence[InputFile]) -> DataSet:
    """`files` are those of the path. Of a profiler's folder, the last one that is named as a trace is read."""
    if any(file.name.endswith(("workbook.xml", "content.xml")) for file in files):
        raise InputError(f"{path}: is a spreadsheet in its own format. Save it as CSV")
    chosen = files if len(files) == 1 else [file for file in files if ".trace.json" in file.name]
    if not chosen:
        raise InputError(f"{path}: holds {len(files)} files and no trace. Name the one with the values")
    file = max(chosen, key=lambda file: file.name)
    name = PurePath(file.name if file.name != "-" else "data").name
    if file.problem:
        raise InputError(f"{name}: {file.problem}")
    if file.size > MAX_DATA_BYTES:
        raise LimitError(f"{name}: is larger than the {MAX_DATA_BYTES >> 20} MiB that a table of values may have")
    text = decode(file.data)
    if "\0" in text:
        raise InputError(f"{name}: is neither CSV nor JSON. If it is text, save it as UTF-8")
    return from_objects(name, _json(name, text)) if _JSON_START.match(text) else read_csv(name, text)


def _json(name: str, text: str) -> Any:
    """One value, or a list of those on successive lines. Python's reader is used as it takes NaN."""
    decoder, values, pos = json.JSONDecoder(parse_int=float), [], 0
    try:
        while (pos := _SPACE.match(text, pos).end()) < len(text):  # type: ignore[union-attr]
            value, pos = decoder.raw_decode(text, pos)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{name}: is nested too deeply") from None
    return values[0] if len(values) == 1 else values


def from_objects(name: str, content: Any) -> DataSet:
    """From `{op: value}`, `{op: {column: value}}`, a list of records or of pairs, or what a plugin knows."""
    for source in DATA_SOURCES.values():
        if found := source(name, content):
            return found
    records = list(_records(name, content))
    titles = list(dict.fromkeys(title for record in records for title in record))
    lines = [
        Line(f"entry {at}", [_cell(record.get(title)) for title in titles]) for at, record in enumerate(records, 1)
    ]
    return data_set(name, list(map(str, titles)) or [""], lines)


def _records(name: str, content: Any) -> Iterator[Mapping[Any, Any]]:
    if isinstance(content, Mapping):
        values = list(content.values())
        lists = [value for value in values if isinstance(value, list)]
        if _are_columns(content):
            columns = [cells.values() if isinstance(cells, Mapping) else cells for cells in values]
            yield from (dict(zip(content, row, strict=True)) for row in zip(*columns, strict=True))
        elif len(lists) == 1 and lists[0] and isinstance(lists[0][0], Mapping):
            yield from _records(name, lists[0])
        else:
            for key, value in content.items():
                yield {**value, "key": str(key)} if isinstance(value, Mapping) else {"key": str(key), "value": value}
    elif isinstance(content, list) and all(isinstance(one, Mapping) or _is_pair(one) for one in content):
        yield from (one if isinstance(one, Mapping) else {"key": one[0], "value": one[1]} for one in content)
    else:
        raise InputError(f'{name}: holds no table. Give {{"op name": value}}, or a list of records with a "name"')


def _are_columns(content: Mapping[Any, Any]) -> bool:
    """Whether it is a table as pandas writes one: equally long lists or mappings, with only text in that of names."""
    if (
        not all(isinstance(cells, Mapping | list) for cells in content.values())
        or len(set(map(len, content.values()))) > 1
    ):
        return False
    named = (
        cells.values() if isinstance(cells, Mapping) else cells
        for title, cells in content.items()
        if is_key_title(str(title))
    )
    return any(all(isinstance(cell, str) for cell in cells) for cells in named)


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return float(value) if isinstance(value, SupportsFloat) else None
