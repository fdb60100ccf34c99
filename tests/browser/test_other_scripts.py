"""Names in other scripts, and wide letters, in cards and in the PNG."""

import re

import pytest

from passlens.output import fonts
from passlens.output.style import file_style
from passlens.workers import Worker
from processes import run
from viewing import Viewer

NAMES = [
    *(letters * 20 for letters in ("W", "m", "Oo", "@%", "—")),
    "卷积层的权重和偏置ひらがな한국어",
    "طبقة_الالتفاف_الأولى",
    "conv_क्षत्रिय_संवलन",
    "ЖШЩЮжшщюЖШЩЮжшщю",
    "🔥👩\u200d💻🇯🇵❤️ hot",
]
STICKING_OUT = """[...document.querySelectorAll('.pane .node text:not(.large)')].filter((text) => {
    const [inner, outer] = [text.getBBox(), text.closest('.node').querySelector('.shape').getBBox()];
    return inner.x < outer.x || inner.x + inner.width > outer.x + outer.width;
}).map((text) => text.textContent)"""
TITLES = "[...document.querySelectorAll('.pane .node text.title')].map((text) => text.textContent).sort()"


def graph(folder, names):
    nodes = "".join(f'node {{ name: "{name}" op: "{name}" }}\n' for name in names)
    (folder / "names.pbtxt").write_text(nodes, "utf-8")
    return folder / "names.pbtxt"


@pytest.fixture
def no_fonts(tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))


def test_text_stays_in_its_card_in_chromium(page, server, tmp_path):
    names = [*NAMES, "ชั้นที่หนึ่งชั้นที่หนึ่ง"]  # Thai, for which the Makefile installs no font.
    Viewer(page, server.upload(graph(tmp_path, names)))
    assert len(page.evaluate(TITLES)) == len(names)
    assert page.evaluate(STICKING_OUT) == []


def test_text_stays_in_its_card_in_firefox(firefox, server, tmp_path):
    firefox.goto(server.upload(graph(tmp_path, NAMES)))
    firefox.expect("body[data-ready] .pane .node")
    assert len(firefox.evaluate(TITLES)) == len(NAMES)
    assert firefox.evaluate(STICKING_OUT) == []


def png(folder, name):
    assert run("render", graph(folder, [name]), "-o", folder / "names.png").returncode == 0
    return (folder / "names.png").read_bytes()


def height(picture):
    return int.from_bytes(picture[20:24])


# The boxes that stand for missing glyphs are all alike, so two names that gave them would give the same picture.
@pytest.mark.parametrize(
    "pair", [("fit_卷积", "fit_权重"), ("fit_طبقة", "fit_وحدة"), ("a_क्षत", "a_त्रक"), ("a 🇯🇵", "a 🇫🇷")], ids=ascii
)
def test_a_png_draws_other_scripts_beside_latin(tmp_path, pair):
    first, second = (png(tmp_path, name) for name in pair)
    assert first != second
    assert height(first) == height(png(tmp_path, "latin"))


def test_a_png_needs_no_installed_font_for_arrows_greek_or_cyrillic(tmp_path, no_fonts):
    assert png(tmp_path, "↻ filter") != png(tmp_path, "→ filter")
    assert Worker().call(fonts.find_fonts, list("é↳μЖ卷")) == {"↳": "Inter", "μ": "Inter", "Ж": "Inter", "卷": None}


def test_a_png_has_a_note_when_no_font_has_a_character(tmp_path, no_fonts):
    assert height(png(tmp_path, "卷积")) > height(png(tmp_path, "latin"))


def test_a_png_knows_every_text_that_is_centred_or_set_to_the_right():
    anchored = re.findall(r"\.graph text\.([\w-]+) ?\{[^}]*text-anchor", file_style())
    assert set(anchored) - {"large"} == set(fonts.ANCHORED)  # A file has no large titles.
