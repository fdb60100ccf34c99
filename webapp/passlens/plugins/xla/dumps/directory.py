"""Sorts the files of a dump directory into one stream for each module that XLA compiled.

jax_ir0000_jit_f_compile.mlir                    what JAX lowered
module_0003.jit_f/module.mlir                    what XLA was given
module_0003.jit_f.before_optimizations.txt
module_0003.jit_f.0004.PIPELINE.after_PASS.before_NEXT.txt
shardy/module_0003.jit_f/02.after_propagation.mlir
module_0003.jit_f.cpu_after_optimizations.txt
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from passlens.patterns import lazy_pattern
from passlens.pipeline.conventions import Folder
from passlens.pipeline.dump import Dump
from passlens.plugins.xla.dumps.passes import PassFile, credit_passes

INHERITED_MESHES = "meshes"
"""In a dump's context: the header of the stream's first module, as HLO forgets its meshes once Shardy has run."""

_MODULE = r"(?:\d+\.)?module_(?P<id>\d+)"
_EXTENSION = r"\.(?:txt|hlo|hlo\.pb|hlo\.pbtxt|pb)(?:\.(?:gz|bz2|xz|zst))?"
_STEP = lazy_pattern(
    rf"{_MODULE}(?:\.(?P<name>.*))?\.(?P<step>\d{{4,}})\.(?P<pipeline>.+?)\.after_(?P<after>.+?)"
    rf"(?:\.before_(?P<next>.+?))?{_EXTENSION}"
)
_STAGE = lazy_pattern(
    rf"{_MODULE}(?:\.(?P<name>.*?))?\.(?P<stage>(?:sm_\d+\.)?[^.]*(?:before|after)_[^.]*){_EXTENSION}"
)
_IN_FOLDER = lazy_pattern(rf"(?P<folder>(?:.*?/)??)(?P<shardy>shardy/)?{_MODULE}(?:\.(?P<name>[^/]*))?/[^/]+")
_LOWERED = lazy_pattern(r"jax_ir\d+_(.+?)(?:_compile)?")
_BY_PRODUCT = lazy_pattern(
    rf"(?:.*/)?{_MODULE}\b.*(?:-buffer-assignment|-live-range|-memory-usage-report|\.debug_options$|\.(?:ll|o|ptx|cubin)$"
    r"|/(?:topology|compile_options)\.\w+$|\.(?:thunk_\w+|gpu_target_config|config|autotune_results|metadata)\.\w+$)"
)


@dataclass
class _Compilation:
    name: str = ""
    given: list[Dump] = field(default_factory=list)
    """The StableHLO that it started from."""
    stages: dict[str, Dump] = field(default_factory=dict)
    steps: dict[int, PassFile] = field(default_factory=dict)
    shardy: list[Dump] = field(default_factory=list)


def arrange(folder: Folder) -> list[Dump]:
    text_first = sorted(folder.dumps, key=lambda dump: dump.content.binary is not None)  # Text has lines to link to.
    dumps, repeats = into_streams([(dump.file, dump) for dump in text_first], folder.root)
    for dump in repeats:
        folder.pass_over(dump, "is another dump of the same module at the same point")
    for file in folder.others if dumps else ():
        if _BY_PRODUCT.match(file.name):
            folder.ignore(file, "is a report or machine code that XLA wrote beside its dumps")
    return dumps


def into_streams(named: list[tuple[str, Dump]], root: str = "") -> tuple[list[Dump], list[Dump]]:
    """The dumps that XLA or JAX wrote, told by their files' names, in order; and those that repeat an earlier one."""
    compilations: dict[tuple[str, int], _Compilation] = defaultdict(_Compilation)
    lowered: dict[tuple[str, str], list[Dump]] = defaultdict(list)
    repeats = []
    for path, dump in named:
        directory, base = posixpath.split(path)
        if dump.format == "hlo" and (found := _STEP.fullmatch(base) or _STAGE.fullmatch(base)):
            compilation = compilations[directory, int(found["id"])]
            compilation.name = compilation.name or found["name"] or ""
            if not _add(compilation, found, dump):
                repeats.append(dump)
        elif dump.format == "mlir" and (found := _IN_FOLDER.fullmatch(path)):
            compilation = compilations[found["folder"].rstrip("/"), int(found["id"])]
            compilation.name = compilation.name or found["name"] or ""
            (compilation.shardy if found["shardy"] else compilation.given).append(dump)
        elif found := _LOWERED.fullmatch(dump.stem):
            lowered[directory, found[1]].append(dump)
    alone = _join_lowered(compilations, lowered)
    return _streams(compilations, root) + alone, repeats


def _add(compilation: _Compilation, found: re.Match[str], dump: Dump) -> bool:
    if "stage" in found.groupdict():
        return compilation.stages.setdefault(found["stage"], dump) is dump
    step = PassFile(dump, int(found["step"]), found["pipeline"], found["after"], found["next"])
    return compilation.steps.setdefault(step.number, step) is step


def _join_lowered(
    compilations: dict[tuple[str, int], _Compilation], lowered: dict[tuple[str, str], list[Dump]]
) -> list[Dump]:
    """JAX and XLA count differently, so their files pair by name and order. Gives those that cannot be paired."""
    alone = []
    for (directory, name), dumps in lowered.items():
        named = {key: one for key, one in sorted(compilations.items()) if one.name == name}
        beside = [one for key, one in named.items() if key[0] == directory] or list(named.values())
        if len(beside) == len(dumps):
            for compilation, dump in zip(beside, dumps, strict=True):
                compilation.given.insert(0, dump)
        else:
            alone += [replace(dump, origin="chunk", title=name) for dump in dumps]
    return sorted(alone, key=lambda dump: dump.file)


def _streams(compilations: dict[tuple[str, int], _Compilation], root: str) -> list[Dump]:
    """The largest program comes first: a run compiles dozens of tiny ones, such as `jit_convert_element_type`."""
    names = {key: _short_name(one.name) or f"module {key[1]}" for key, one in compilations.items()}
    uses, several_folders = Counter((key[0], name) for key, name in names.items()), len({key[0] for key in names}) > 1
    streams = []
    for key, compilation in sorted(compilations.items()):
        name = names[key] + (f" #{key[1]}" if uses[key[0], names[key]] > 1 else "")
        place = posixpath.join(key[0], "").removeprefix(root).rstrip("/") if several_folders else ""
        streams.append([replace(dump, stream=f"{place}: {name}" if place else name) for dump in _in_order(compilation)])
    streams.sort(key=lambda dumps: -next((one for one in dumps if one.format == "hlo"), dumps[0]).content.size)
    return [dump for dumps in streams for dump in dumps]


def _short_name(name: str) -> str:
    """TensorFlow adds the function's attributes and a counter."""
    return re.sub(r"_*(?:XlaMustCompile.*|\.\d+)$", "", name)


def tensorflow_function(module: str) -> str | None:
    """`__inference_f_80` is compiled as the module `a_inference_f_80__.3`."""
    found = re.match(r"a(_inference_.*?_\d+)__(?:XlaMustCompile|\.\d|$)", module)
    return f"_{found[1]}" if found else None


def _in_order(compilation: _Compilation) -> list[Dump]:
    given = [
        _stage(dump, "StableHLO from JAX" if dump.stem.startswith("jax_ir") else "StableHLO given to XLA")
        for dump in compilation.given
    ]
    stages = sorted(compilation.stages.items(), key=lambda stage: ("after_optimizations" in stage[0], stage[0]))
    first = [
        replace(_stage(dump, "HLO before optimizations"), role="start")
        for name, dump in stages
        if name == "before_optimizations"
    ]
    last = [_late_stage(dump, name) for name, dump in stages if name != "before_optimizations"]
    steps = [step for _, step in sorted(compilation.steps.items())]
    passes = credit_passes(steps, first[0] if first else None)
    # Shardy runs inside one pass, on the module turned into MLIR.
    at = next((at for at, step in enumerate(steps) if step.after == "shardy-xla"), 0)
    within = (*passes[at].within, "shardy-xla") if steps and steps[at].after == "shardy-xla" else ()
    shardy = [replace(_shardy_stage(dump, not place), within=within) for place, dump in enumerate(compilation.shardy)]
    dumps = [*given, *first, *passes[:at], *shardy, *passes[at:], *last]
    context, function = _meshes([*first, *passes][:1]), tensorflow_function(compilation.name)
    return [replace(dump, context=context, compiles=function) for dump in dumps]


def _stage(dump: Dump, title: str) -> Dump:
    return replace(dump, origin="stage", title=title)


def _late_stage(dump: Dump, name: str) -> Dump:
    if name.endswith("after_optimizations"):
        return replace(_stage(dump, "Final HLO"), role="result")
    return _stage(dump, name.replace("_", " "))


def _shardy_stage(dump: Dump, is_first: bool) -> Dump:
    stage = re.sub(r"^\d+\.|^sdy_module_", "", dump.stem)
    if is_first:  # The passes on HLO lie between it and the MLIR before it.
        return replace(_stage(dump, f"Shardy: {stage.replace('_', ' ')}"), selected=True)
    name = {"before_propagation": "import", "output_module": "export"}.get(stage) or stage.removeprefix("after_")
    if name.startswith("before_"):
        return _stage(dump, f"Shardy: {name.replace('_', ' ')}")
    title = f"Shardy: {name.replace('_', ' ')}"
    return replace(dump, origin="pass", when="after", pass_name=f"shardy-{name.replace('_', '-')}", title=title)


def _meshes(dumps: list[Dump]) -> dict[str, str]:
    for dump in dumps:
        data = dump.content.binary.data[:] if dump.content.binary else dump.content.text().partition("\n")[0].encode()
        if found := re.findall(rb"[\w$.-]+ = #sdy\.mesh<[^>]*>", data if b"#sdy.mesh<" in data else b""):
            return {INHERITED_MESHES: b", ".join(found).decode(errors="replace")}
    return {}
