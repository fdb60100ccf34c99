"""Installed outside the checkout, passlens has its static files, templates and examples."""

import json
import os
import shutil
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from passlens.examples import EXAMPLES
from processes import get, output_of, serving

CHECKOUT = Path(__file__).parents[1]


def wheel(source):
    """By way of an sdist, as a release is built."""
    output_of(sys.executable, "-m", "build", "--no-isolation", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in ["init"], ["add", "."], ["commit", "-m", "Copy the checkout"]:
        output_of(*git, *step)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_serves_everything(package, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        CHECKOUT, source, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules", ".*_cache", "dist")
    )
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    output_of(*pip, "--target", target, package(source))
    shutil.rmtree(source)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(target)}}
    where = (
        "from passlens import assets, examples; print(assets.STATIC, assets.TEMPLATES, examples.__file__, sep='\\n')"
    )
    assert all(
        Path(line).is_relative_to(target) for line in output_of(sys.executable, "-c", where, **elsewhere).splitlines()
    )

    with serving(command=target / "bin" / "passlens", **elsewhere) as running:
        browser = build_opener(HTTPCookieProcessor())
        assert "Drop files" in get(running.url, opener=browser)[1]
        for path in filter(Path.is_file, (CHECKOUT / "static").rglob("*")):
            with browser.open(f"{running.root}/{path.relative_to(CHECKOUT).as_posix()}") as response:
                assert response.read() == path.read_bytes()
        added = {name: json.loads(get(f"{running.root}/api/examples/{name}", b"", browser)[1]) for name in EXAMPLES}
        assert all("data-op" in get(running.root + example["url"])[1] for example in added.values())
        with browser.open(f"{running.root}/v/{added['quantization']['id']}.png") as response:
            assert response.read().startswith(b"\x89PNG")
