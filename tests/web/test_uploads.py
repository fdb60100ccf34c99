import errno
import gzip
import io
import json
import mimetypes
import re
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

import pytest

from passlens.errors import LimitError
from passlens.examples import EXAMPLES
from passlens.inputs import InputFile, gathering
from passlens.inputs.converters import Converter
from passlens.store import Store
from passlens.web import upload_form, uploads
from passlens.web.app import create_app
from processes import get
from uploading import graph, post

HTML = {"Accept": "text/html"}


def names(site, response):
    return [[file.name for file in side] for side in site.store.sides(response.json["id"])]


@pytest.mark.parametrize(
    ("files", "kind", "dumps"),
    [
        ({"a.mlir": graph()}, "graph", 1),
        ({"a.mlir.gz": gzip.compress(graph())}, "graph", 1),
        ({"old/a.mlir": graph(), "new/a.mlir": graph("arith.muli")}, "pair", 2),
        ({"big.mlir": graph() + b"// padding\n" * 100_000}, "graph", 1),
        ({f"dumps/{index}_pass.mlir": graph() for index in range(1500)}, "pipeline", 1500),
    ],
)
def test_uploads_open_as_the_same_paths_would(client, files, kind, dumps):
    response = post(client, files)
    assert (response.status_code, response.json["kind"], response.json["dumps"]) == (201, kind, dumps)
    assert response.json["url"] == f"http://localhost/v/{response.json['id']}"


def test_a_damaged_archive_in_a_folder_does_not_stop_the_rest(client, site):
    files = {"d/1.mlir": graph(), "d/2.mlir.gz": gzip.compress(graph()), "d/3.gz": b"\x1f\x8b\x08 cut off"}
    response = post(client, files)
    assert (response.json["dumps"], names(site, response)) == (2, [list(files)[:2]])


def test_a_manifest_gives_names_times_and_sides(client, site):
    manifest = [{"name": 'b "\n.mlir', "side": 1, "mtime": 2.5}, {"name": "a.mlir", "side": 0, "mtime": None}]
    response = post(client, {"x": graph(), "y": graph()}, manifest=json.dumps(manifest), title=" my\ntitle ")
    files = [(file.name, file.mtime) for (file,) in site.store.sides(response.json["id"])]
    assert (files, response.json["title"]) == ([("a.mlir", None), ('b "\n.mlir', 2.5)], "my title")


@pytest.mark.parametrize("manifest", ["{", "{}", "[]", "[3]", '[{"name": 1, "side": 0, "mtime": 0}]'])
def test_a_bad_manifest_is_explained(client, manifest):
    response = post(client, manifest=manifest)
    assert (response.status_code, "manifest" in response.json["error"]["message"]) == (400, True)


def test_a_request_without_files_is_explained(client):
    response = client.post("/api/uploads", data=graph())
    assert (response.status_code, "curl -F" in response.json["error"]["message"]) == (400, True)


@pytest.mark.parametrize("data", [b"", b"Dear diary,\nnothing compiled.\n", b"\x1f\x8b\x08 cut off"])
def test_an_input_without_ir_is_named_and_not_stored(client, site, data):
    response = post(client, {"notes.txt": data})
    assert (response.status_code, "notes.txt" in response.json["error"]["message"]) == (422, True)
    assert site.store.uploads() == []


def test_an_archive_is_never_unpacked_by_its_own_paths(client, site, tmp_path):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo(f"../../../../../..{tmp_path}/escaped.mlir")
        member.size = len(graph())
        tar.addfile(member, io.BytesIO(graph()))
    ((name,),) = names(site, post(client, {"dumps.tar.gz": archive.getvalue()}))
    assert (name.endswith("escaped.mlir"), list(tmp_path.iterdir())) == (True, [])


@pytest.mark.parametrize(("setting", "limit"), [("MAX_CONTENT_LENGTH", 100), ("MAX_FORM_PARTS", 2)])
def test_too_large_an_upload_is_told_the_limit(app, client, site, setting, limit):
    app.config[setting] = limit
    response = post(client, dict.fromkeys("abc", graph()))
    assert (response.status_code, "may hold up to" in response.json["error"]["message"]) == (413, True)
    assert site.store.uploads() == []


def test_the_unpacked_limit_is_for_all_parts_together(monkeypatch):
    monkeypatch.setattr(gathering, "MAX_UNPACKED_BYTES", 3 << 19)
    packed = [InputFile("a.gz", gzip.compress(graph() + b"\n" * (1 << 20)))]
    assert len(gathering.unpack_sides([packed], run_tools=False)) == 1
    with pytest.raises(LimitError):
        gathering.unpack_sides([packed, packed], run_tools=False)


def test_uploads_beyond_the_limit_wait_and_are_then_told_to_retry(client, monkeypatch):
    monkeypatch.setattr(upload_form, "_upload_slots", threading.BoundedSemaphore(1))
    monkeypatch.setattr(upload_form, "_PATIENCE_SECONDS", 0.01)
    with upload_form.upload_slot():
        response = post(client)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "60")
    assert post(client).status_code == 201


@pytest.mark.parametrize(("code", "status", "words"), [(errno.ENOSPC, 507, "no room"), (errno.EIO, 500, "fault")])
def test_a_failure_of_the_system_is_explained_without_its_details(client, monkeypatch, code, status, words):
    def fail():
        raise OSError(code, "private detail")

    monkeypatch.setattr(uploads, "read_upload_form", fail)
    response = post(client)
    assert (response.status_code, words in response.text, "private" in response.text) == (status, True, False)


def test_list_rename_and_delete(client):
    first, second = (post(client).json for _ in range(2))
    for answer in first, second:
        assert (answer.pop("left_out"), answer.pop("warnings"), answer["expires"]) == ([], [], None)
    assert client.patch(f"/api/uploads/{first['id']}", json={"title": " "}).status_code == 400
    client.patch(f"/api/uploads/{first['id']}", json={"title": "renamed-title"})
    assert client.get("/api/uploads").json["uploads"] == [second, {**first, "title": "renamed-title"}]
    assert "renamed-title" in client.get(first["url"]).text
    assert client.delete(f"/api/uploads/{first['id']}").status_code == 204
    assert [client.get(upload["url"] + ".json").status_code for upload in (first, second)] == [404, 200]


def test_an_upload_that_another_process_deleted_is_gone_at_once(client):
    upload = post(client).json
    Store().remove(upload["id"])
    page, data = client.get(upload["url"], headers=HTML), client.get(upload["url"] + ".json", headers=HTML)
    assert (page.status_code, page.mimetype, "deleted" in page.text) == (404, "text/html", True)
    assert "deleted" in data.json["error"]["message"]


def test_the_health_check_fails_with_the_store(app, site):
    assert app.test_client().get("/healthz").json == {"status": "ok"}
    site.store.database.path.unlink()
    response = app.test_client().get("/healthz")
    assert (response.status_code, str(site.store.database.path.parent) in response.text) == (507, False)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_draws_and_is_stored_once(client, site, name):
    first, second = (client.post(f"/api/examples/{name}").json for _ in range(2))
    assert (first, len(site.store.uploads())) == (second, 1)
    assert "data-op" in client.get(first["url"]).text


def test_a_very_long_link_opens(server, client):
    query = "&".join(f"closed=group-{index:090}" for index in range(4000))
    assert "data-op" in get(f"{server.url}/v/{post(client).json['id']}.svg?{query}")[1]


def test_a_remembered_view_belongs_to_its_address_and_goes_with_its_upload(client):
    upload = post(client).json
    urls = [upload["url"] + view for view in (".svg", ".svg?color=type", ".json")]
    first, again = ([client.get(url).data for url in urls] for _ in range(2))
    assert (first, len(set(first))) == (again, 3)
    client.delete(f"/api/uploads/{upload['id']}")
    assert [client.get(url).status_code for url in urls] == [404] * 3


def test_a_lifetime_is_given_in_the_form(client):
    upload = post(client, lifetime="30d").json
    assert (datetime.fromisoformat(upload["expires"]) - datetime.fromisoformat(upload["added"])).days == 30
    assert [post(client, lifetime=text).status_code for text in ("30", "0s", "9999999999w", "-1d")] == [400] * 4


def test_a_paste_gets_a_title_that_tells_it_from_others(client):
    header = b"// -----// IR Dump After %b (p) //----- //\n"
    texts = graph(), graph("x.y"), header % b"CSE" + graph() + header % b"Inliner" + graph()
    titles = [post(client, {"pasted text": text}, title="Pasted", unnamed="1").json["title"] for text in texts]
    assert titles == ["Pasted: @main with arith.addi", "Pasted: @main with x.y", "Pasted: CSE to Inliner"]


def test_a_final_slash_is_harmless_and_leads_to_no_other_site(client):
    url = post(client).json["url"]
    assert client.get(f"{url}/?color=type&q=a%26b").location == f"{urlsplit(url).path}?color=type&q=a%26b"
    assert client.get(f"{url}.svg/", follow_redirects=True).mimetype == "image/svg+xml"
    assert client.get("/", environ_overrides={"PATH_INFO": "//other.example/"}).location == "/other.example"


def test_scripts_have_their_type_whatever_the_system_says(site):
    mimetypes.add_type("text/plain", ".js")
    with create_app(site).test_client().get("/static/start/main.js") as response:
        assert response.mimetype == "text/javascript"


@pytest.mark.parametrize("allowed", [False, True])
def test_a_tool_runs_on_an_upload_only_if_the_owner_said_so(site, monkeypatch, allowed):
    ran = []
    converter = Converter("toy code", lambda head: head.startswith(b"TOY"), lambda data: ran.append(data) or graph())
    monkeypatch.setattr(gathering, "CONVERTERS", {"toy": converter})
    client = create_app(replace(site, run_tools=allowed)).test_client()
    files = {"d/a.mlir": graph(), "d/b.mlir": graph(), "d/c.gz": gzip.compress(b"TOY")}
    response = post(client, files, headers={"Authorization": f"Bearer {site.token}"})
    if allowed:
        assert (ran, site.store.sides(response.json["id"])[0][2].data) == ([b"TOY"], graph())
    else:
        assert (ran, response.status_code, "--run-tools" in response.text) == ([], 422, True)


def test_the_page_of_a_new_upload_is_the_same_without_the_cache(client, site):
    def boot():
        return re.search(r'<script id="boot".*?</script>', client.get(upload["url"]).text, re.DOTALL)[0]

    upload = post(client).json
    first = boot()
    site.store.cache.forget(upload["id"])
    assert boot() == first


def test_serving_pages_loads_nothing_that_reads_or_draws():
    """It would only hold up the first drawing of a large upload, which a worker makes."""
    script = "import sys, passlens.cli.serve, passlens.cli.serving, passlens.web.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"passlens.pipeline", "passlens.analysis", "passlens.layout"}.isdisjoint(loaded)
