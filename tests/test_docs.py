"""The manual against the product: its commands run, and its options and links exist."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from passlens import examples
from passlens.cli.main import cli
from passlens.scene.state import ViewState

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
REFERENCE = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
COMMANDS = {name: cli.get_command(None, name) for name in cli.list_commands(None)}
OPTIONS = {
    name: {flag for one in command.params for flag in one.opts if flag[:2] == "--"}
    for name, command in COMMANDS.items()
}


@pytest.mark.parametrize("line", re.findall(r"^passlens .*", REFERENCE, re.MULTILINE))
def test_the_documented_commands_run(line, tmp_path):
    shutil.copytree(Path(examples.__file__).parent, tmp_path, dirs_exist_ok=True)
    _, *words = shlex.split(line)
    command = [Path(sys.executable).with_name("passlens"), *words]
    if words[0] in COMMANDS:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == (words[0] == "diff"), done.stderr
        assert (tmp_path / words[-1]).stat().st_size if "-o" in words else done.stdout or done.stderr
        return
    with subprocess.Popen([*command, "--no-browser", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            with build_opener(HTTPCookieProcessor()).open(server.stdout.readline().decode().strip()) as page:
                assert b"data-op=" in page.read()
        finally:
            server.terminate()


def test_every_option_in_the_manual_exists():
    for name, rest in re.findall(rf"passlens ({'|'.join(COMMANDS)})\b([^`\n|]*)", MANUAL):
        assert set(re.findall(r"--[a-z][\w-]*", rest.partition(" -- ")[0])) <= OPTIONS[name], rest


def test_every_option_and_link_parameter_is_in_the_manual():
    assert [flag for flags in OPTIONS.values() for flag in flags - {"--output"} if flag not in MANUAL] == []
    assert [field.name for field in fields(ViewState) if f"`{field.name}`" not in REFERENCE] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text(encoding="utf-8")] == []
