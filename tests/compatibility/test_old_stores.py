"""Stores and links as they were made. Every later release must open them, so add to these and never change one."""

import hashlib
import json
import shutil
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from passlens.store.database import FORMAT
from passlens.web.app import create_app
from passlens.web.site import Site

HERE = Path(__file__).parent


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, tmp_path):
    shutil.copytree(HERE / f"format-{request.param}", tmp_path / "store")
    return Site.open(tmp_path / "store"), json.loads((tmp_path / "store" / "expected.json").read_bytes())


def test_the_files_and_the_token_are_as_they_were_stored(old):
    site, expected = old
    found = {
        upload.id: [
            [[file.name, file.mtime, hashlib.sha256(file.data).hexdigest()] for file in side]
            for side in site.store.sides(upload.id)
        ]
        for upload in site.store.uploads()
    }
    assert (found, site.token) == (expected["uploads"], "fixture token")


def test_each_link_shows_the_same_op_in_the_same_view(old):
    site, expected = old
    client = create_app(site).test_client()
    for case in expected["links"]:
        path, _, query = case["link"].partition("?")
        asked, view = dict(parse_qsl(query)), client.get(f"{path}.json?{query}").json
        selected = [(node["name"], node["status"]) for node in view["nodes"] if node["key"] == asked["sel"]]
        assert selected == [(case["selects"], case["status"])], case
        asked |= case.get("numbers", {})  # Of the dumps that it names.
        assert asked.items() <= {tuple(pair) for pair in view["state"]}, case
        is_open = {group["key"]: group["open"] for group in view["groups"]}
        assert all(is_open[asked[name]] == (name == "open") for name in ("open", "closed") if name in asked), case
        assert "data-op" in client.get(case["link"]).text, case


def test_lifetimes_values_and_counts_are_as_they_were_stored(old):
    site, expected = old
    for upload in site.store.uploads():
        found = [upload.expires and upload.expires.year, upload.left_out, list(site.store.attachments(upload.id))]
        assert found == expected.get("facts", {}).get(upload.id, [None, 0, []])
    for link, words in expected.get("drawings", {}).items():
        assert words in create_app(site).test_client().get(link).text
