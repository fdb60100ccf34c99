"""Files that are no input are never kept, nor named to whoever has the link."""

import io
import zipfile

import pytest

from passlens.inputs import InputFile
from uploading import graph, post

PRIVATE = {
    "run/private-notes.txt": b"Private words.",
    "run/private.ckpt": b"\0\1private\n// -----// IR Dump After CSE (cse) //----- //\nmodule {\n\0\1",
}
ADDRESSES = ("", ".html", ".json", ".svg", "/view", "/timeline", "/modules")


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return {"run.zip": data.getvalue()}


def shown(app, upload_id):
    return "".join(app.test_client().get(f"/v/{upload_id}{address}").text for address in ADDRESSES)


@pytest.mark.parametrize("send", [dict, zipped, lambda files: {name[4:]: data for name, data in files.items()}])
def test_they_are_dropped_however_they_are_sent(app, client, site, send):
    answer = post(client, send({"run/a.mlir": graph(), **PRIVATE})).json
    assert len(answer["left_out"]) == site.store.get(answer["id"]).left_out == 2
    assert [file.data for side in site.store.sides(answer["id"]) for file in side] == [graph()]
    assert "private-notes" not in shown(app, answer["id"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("secret.py", b"os.environ.update(KEY='secret')\n"),
        ("secret.conf", b"example.com\nsecret.org\n"),
        ("secret_test.py", b"KEY = 'secret'\nIR = '''\n" + graph() + b"\n'''\n"),
        ("secret.md", b"A secret.\n```\n" + graph() + b"\n```\n"),
        ("secret.txt", b"A secret.\n" + graph() + b"\n"),
        ("secret.adoc", b"A secret.\n" + graph() + b"\n"),
        ("about the blog.txt", b"A secret.\n// -----// IR Dump After CSE (cse) //----- //\n" + graph() + b"\n"),
    ],
)
def test_so_are_those_that_quote_ir_or_start_as_it_might(client, site, name, text):
    answer = post(client, zipped({"a.mlir": graph(), name: text})).json
    assert [file.name for side in site.store.sides(answer["id"]) for file in side] == ["a.mlir"]
    assert post(client, {name: text}).status_code == 201


def test_a_name_may_be_input_on_one_side_only(client, site):
    one, other = zipped({"a": graph(), "b": b"Private words."}), zipped({"a": b"Private words.", "b": graph()})
    answer = post(client, {"one.zip": one["run.zip"], "other.zip": other["run.zip"]}).json
    assert [[file.name for file in side] for side in site.store.sides(answer["id"])] == [["a"], ["b"]]


@pytest.mark.parametrize("graphs", [1, 3])
def test_those_that_an_earlier_release_stored_are_not_named(app, site, graphs):
    files = {f"run/{number}.mlir": graph() for number in range(graphs)} | PRIVATE
    upload = site.store.add([[InputFile(*file) for file in files.items()]], "run", "pipeline", graphs)
    text = shown(app, upload.id)
    assert ("data-op" in text, "private-notes" in text, "private.ckpt" in text) == (True, False, False)
