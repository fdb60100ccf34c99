"""A directory that TensorFlow dumped to: its files in order, with what its stderr said between them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from passlens.inputs import InputFile
from passlens.inputs.text import decode
from passlens.patterns import lazy_pattern
from passlens.pipeline.conventions import Folder, natural_key
from passlens.pipeline.dump import Dump, stem_of
from passlens.pipeline.indexing.diagnostics import with_diagnostics
from passlens.plugins.tensorflow.dumps.grappler import from_grappler, from_placer, into_functions, order_grappler_dumps
from passlens.plugins.tensorflow.dumps.names import from_debug_name

_DUMPED = lazy_pattern(r"Dumped [\w ]+ to (.+)")
_TOP_LEVEL_FIELD = lazy_pattern(rb"^(\w+) \{", re.MULTILINE)
_TAIL_BYTES = 1 << 14
Log = tuple[list[str], list[str]]
"""The files that it names, and the text around those lines."""


def arrange(folder: Folder) -> list[Dump]:
    return into_functions(separate_streams(folder))


def separate_streams(folder: Folder) -> list[Dump]:
    dumps = {dump.file: dump for dump in folder.dumps if dump.format in ("graphdef", "mlir")}
    slots = _claim(dumps, from_grappler)
    others = [_claim(dumps, lambda dump: from_debug_name(dump, dump.stem)), _claim(dumps, from_placer)]
    if not (slots or any(others)):
        return []
    logs = read_logs(folder.others, [dump for places in (slots, *others) for dump in places])
    logged = logged_places(logs)
    named = order_grappler_dumps(slots, logged)
    for places in others:
        named += sorted(places, key=places.__getitem__)
    # TensorFlow writes a graph's versions below its nodes.
    endings = {dump: _last_field(folder.files[dump.file]) for dump in named}
    if b"versions" in endings.values():
        named = [dump.cut_off() if ending == b"node" else dump for dump, ending in endings.items()]
    dumps = {dump.file: dump for dump in by_stream(folder.tell_apart(named), logged)}
    for file, (names, gaps) in logs.items():
        folder.use(file)
        dumps.update(zip(names, with_diagnostics([dumps[name] for name in names], gaps), strict=True))
    return list(dumps.values())


def _claim(dumps: dict[str, Dump], name: Callable[[Dump], tuple[Dump, Any] | None]) -> dict[Dump, Any]:
    """Takes out the dumps whose names fit one scheme, each with its place in that scheme."""
    places = dict(filter(None, map(name, dumps.values())))
    for dump in places:
        del dumps[dump.file]
    return places


def _last_field(file: InputFile) -> bytes | None:
    fields = _TOP_LEVEL_FIELD.findall(file.read(max(0, file.size - _TAIL_BYTES), file.size))
    return fields[-1] if fields else None


def read_logs(candidates: Sequence[InputFile], dumps: Sequence[Dump]) -> dict[InputFile, Log]:
    """TensorFlow's stderr, saved beside its dumps, names them in order."""
    files = {dump.stem: dump.file for dump in dumps}
    return {file: log for file in candidates if (log := _read_log(file, files))}


def logged_places(logs: Mapping[InputFile, Log]) -> dict[str, int]:
    return {name: place for place, name in enumerate(name for names, _ in logs.values() for name in names)}


def _read_log(file: InputFile, files: Mapping[str, str]) -> Log | None:
    data = file.data
    if data.find(b"] Dumped ") < 0:
        return None
    names: list[str] = []
    gaps: list[list[str]] = [[]]
    for line in decode(data).splitlines(keepends=True):
        mention = _DUMPED.search(line)
        if mention is None:
            gaps[-1].append(line)
        elif name := files.get(stem_of(mention[1].strip())):
            names.append(name)
            gaps.append([])
    return (names, ["".join(gap) for gap in gaps]) if names else None


def by_stream(dumps: Sequence[Dump], logged: Mapping[str, int]) -> list[Dump]:
    """Stream after stream, each in the order given. The graphs of single eager ops, which nobody looks for, go last."""
    streams: dict[str, list[Dump]] = defaultdict(list)
    for dump in dumps:
        streams[dump.stream or ""].append(dump)

    def key(name: str) -> tuple[Any, ...]:
        first = streams[name][0]
        function = first.partition_of or name.removesuffix(" (placer)")
        start = logged.get(streams.get(function, [first])[0].file, len(logged))
        return "__wrapped__" in name, start, natural_key(function), natural_key(name)

    return [dump for name in sorted(streams, key=key) for dump in streams[name]]
