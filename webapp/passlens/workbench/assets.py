"""The viewer's scripts and styles, each joined into one, for the served page and for the exported file."""

from __future__ import annotations

import base64
import hashlib
import re
from functools import cache
from graphlib import TopologicalSorter

from passlens.assets import GRAPH_STYLES, STATIC

_VIEWER = STATIC / "viewer"
_IMPORT = r'(?m)^import (\{[\w\s,]+\}) from ("viewer/[\w/-]+\.js");'
_EXPORT = r"(?m)^export ((?:async function|function|class|const) (\w+))"


def viewer_script(entry: str) -> str:
    """A module and all that it imports, as an expression whose value is its exports.

    Fetching fifty modules one by one takes longer than running them. Only named imports and exports are understood.
    """
    sources: dict[str, str] = {}
    order = TopologicalSorter[str]()
    for name in (names := [f'"{entry}"']):  # Grows.
        sources[name] = (STATIC / name.strip('"')).read_text("utf-8")
        imported = [module for _, module in re.findall(_IMPORT, sources[name])]
        order.add(name, *imported)
        names += [module for module in imported if module not in names]
    modules = "".join(f"modules[{name}] = {_as_expression(sources[name])};\n" for name in order.static_order())
    return f'(() => {{\n"use strict";\nconst modules = {{}};\n{modules}return modules["{entry}"];\n}})()'


def _as_expression(source: str) -> str:
    exports = ", ".join(name for _, name in re.findall(_EXPORT, source))
    body = re.sub(_EXPORT, r"\1", re.sub(_IMPORT, r"const \1 = modules[\2];", source))
    return f"(() => {{\n{body}return {{ {exports} }};\n}})()"


def viewer_styles() -> str:
    sheets = (*GRAPH_STYLES, _VIEWER / "frame.css", *sorted(_VIEWER.glob("*/*.css")), _VIEWER / "phone.css")
    rules = "".join(sheet.read_text("utf-8") for sheet in (STATIC / "base.css", *sheets))
    return f':root {{ --logo: url("{logo_url()}") }}\n{rules}'


@cache
def inlined_assets() -> dict[str, str]:
    """The variables of export.html."""
    script, styles = viewer_script("viewer/export/exported.js"), viewer_styles()
    policy = (
        f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(styles)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"script": script, "logo": logo_url(), "styles": styles, "policy": policy}


def logo_url() -> str:
    """Inline, as a browser fetches a page's icon again whenever its address changes."""
    return f"data:image/svg+xml;base64,{base64.b64encode((STATIC / 'logo.svg').read_bytes()).decode()}"


def _csp_hash(text: str) -> str:
    """How a Content-Security-Policy allows one inline script or style sheet."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
