import gzip
import os
import re

import pytest
from playwright.sync_api import expect

from accessibility import serious_findings
from uploading import EXAMPLES, graph, post

VIEW = re.compile(r"/v/[0-9a-f]{32}")
HOSTILE = "<img src=x onerror=alert(1)>\"'{{7*7}}.mlir"


@pytest.fixture
def start(page, server):
    page.goto(f"{server.url}/?token={server.token}")
    assert page.url == f"{server.url}/"
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drop(page, *paths):
    """As the desktop does it, so that folders arrive as folders."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 40, "y": 300, "data": data})


def opened(page, site):
    page.wait_for_url(VIEW)
    expect(page.locator("svg [data-op]").first).to_be_visible()
    upload = site.store.uploads()[0]
    return upload, [[(file.name, file.data) for file in side] for side in site.store.sides(upload.id)]


def test_a_chosen_file_opens_and_is_listed_on_going_back(start, site):
    with start.expect_file_chooser() as chooser:
        button(start, "Choose files").click()
    chooser.value.set_files({"name": HOSTILE, "mimeType": "text/plain", "buffer": graph()})
    assert opened(start, site)[1] == [[(HOSTILE, graph())]]
    start.go_back()
    expect(start.get_by_role("link", name=HOSTILE)).to_be_visible()
    expect(start.locator("img")).to_have_count(0)


def test_a_dropped_folder_arrives_whole_with_its_times(start, site, tmp_path):
    (tmp_path / "dumps" / "inner").mkdir(parents=True)
    names = [f"inner/{index}_pass.mlir" for index in range(130)]
    for name in names:
        (tmp_path / "dumps" / name).write_bytes(graph())
        os.utime(tmp_path / "dumps" / name, (1000, 1000))
    drop(start, tmp_path / "dumps")
    upload, _ = opened(start, site)
    (files,) = site.store.sides(upload.id)
    assert (upload.title, {(file.name, file.mtime) for file in files}) == ("dumps", {(name, 1000) for name in names})


def test_of_a_folder_the_browser_sends_only_the_input(start, site, tmp_path):
    log = b"chatter\n" * 300_000 + b"// -----// IR Dump After CSE (cse) //----- //\n" + graph()
    inputs = {path.name: path.read_bytes() for path in EXAMPLES.glob("v1_nested_loops.*")} | {
        "late.log": log,
        "passes.txt": b"Starting\n// -----// IR Dump After CSE (cse) //----- //\n" + graph(),
        "monday": b"Starting\n" + (b"// -----// IR Dump After CSE (cse) //----- //\n" + graph() + b"\n") * 3,
        "graph.txt": b"// Saved on Monday\n#map = affine_map<() -> ()>\n" + graph(),
        "packed.mlir.gz": gzip.compress(graph()),
        "windows.txt": graph().decode().encode("utf-16"),
        "saved_model.pbtxt": b'meta_graphs { graph_def { node { name: "x" op: "Placeholder" } } }',
    }
    private = {
        "notes.txt": b"\n#\nThe module is slow.",
        "train.py": b"import jax\nprint('%d = %s' % (x.T @ w, 1))",
        "test_pass.py": b"IR = '''\n" + graph() + b"'''",
        "diary.txt": b"Dear diary, I saw\n" + graph(),
        "todo.adoc": b"Ask about\n\n// -----// IR Dump After CSE (cse) //----- //\n" + graph(),
        "model.ckpt": b"\x80\x04\x95\0\0" + graph(),
        "model.pt": b"PK\x03\x04\0\0",
        "backup.zip": b"PK\x03\x04\0\0",
        "diary.gz": gzip.compress(b"Dear diary"),
        "__init__.py": b"",
        ".hidden.mlir": graph(),
    }
    for name, data in (inputs | private).items():
        (tmp_path / name).write_bytes(data)
    start.evaluate("""() => {
      const send = XMLHttpRequest.prototype.send;
      XMLHttpRequest.prototype.send = function (body) {
        sessionStorage.sent = JSON.stringify(body.getAll("file").map((file) => file.name));
        send.call(this, body);
      };
    }""")
    with start.expect_file_chooser() as chooser:
        button(start, "Choose a folder").click()
    chooser.value.set_files(tmp_path)
    upload, _ = opened(start, site)
    assert {name.rpartition("/")[2] for name in start.evaluate("JSON.parse(sessionStorage.sent)")} == set(inputs)
    assert (upload.left_out, upload.unread) == (10, 3)


def test_two_dropped_files_are_offered_in_their_likely_order(start, site, tmp_path):
    paths = [tmp_path / "after.mlir", tmp_path / "before.mlir"]
    for path in paths:
        path.write_bytes(graph(f"test.{path.stem}"))
    drop(start, *paths)
    expect(start.get_by_role("group", name="Before")).to_contain_text("before.mlir")
    start.keyboard.press("Enter")
    upload, sides = opened(start, site)
    assert (upload.kind, [name for ((name, _),) in sides]) == ("pair", ["before.mlir", "after.mlir"])


def test_text_pasted_anywhere_opens(start, site):
    start.context.grant_permissions(["clipboard-write", "clipboard-read"])
    text = graph().decode() + f"// {'é' * 100}\n" * 3000
    start.evaluate("text => navigator.clipboard.writeText(text)", text)
    start.keyboard.press("ControlOrMeta+V")
    expect(start.get_by_label("Text to open")).to_be_focused()
    start.keyboard.press("ControlOrMeta+Enter")
    upload, sides = opened(start, site)
    assert (upload.title.startswith("Pasted: "), sides) == (True, [[("pasted text", text.encode())]])


def test_before_and_after_can_be_pasted_and_swapped(start, site):
    start.get_by_role("tab", name="Files").press("End")
    start.get_by_role("textbox", name="Before").fill(graph("test.new").decode())
    button(start, "Compare").click()
    expect(start.get_by_role("alert")).to_contain_text("under After")
    start.get_by_role("textbox", name="After").fill(graph("test.old").decode())
    button(start, "Swap").click()
    button(start, "Compare").click()
    assert [data for ((_, data),) in opened(start, site)[1]] == [graph("test.old"), graph("test.new")]


def test_an_example_opens(start, site):
    start.get_by_role("button", name="Loops and branches").click()
    assert opened(start, site)[0].title == "Example: Loops and branches"


def test_a_failure_says_why_and_keeps_the_text(start, console_errors):
    start.get_by_role("tab", name="Paste").click()
    start.get_by_label("Text to open").fill("Hello.")
    button(start, "Open").click()
    expect(start.get_by_role("alert")).to_contain_text("pasted text")
    start.route("**/api/uploads", lambda route: route.abort())
    button(start, "Open").click()
    expect(start.get_by_role("alert")).to_contain_text("Check that passlens is running")
    expect(start.get_by_label("Text to open")).to_have_value("Hello.")
    assert [message.startswith("Failed to load") for message in console_errors] == [True, True]
    console_errors.clear()


def test_an_upload_shows_progress_and_can_be_cancelled(start, site, tmp_path):
    network = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    devtools = start.context.new_cdp_session(start)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", network)
    (tmp_path / "slow.mlir").write_bytes(graph() + b"\n" * (20 << 20))
    drop(start, tmp_path / "slow.mlir")
    expect(start.get_by_role("progressbar", name="Sending slow.mlir")).to_have_attribute("value", re.compile(r"^0\."))
    button(start, "Cancel").click()
    expect(button(start, "Choose files")).to_be_visible()
    expect(start.get_by_role("alert")).to_have_count(0)
    assert site.store.uploads() == []


def test_cancel_while_the_view_is_on_its_way_deletes_the_upload(start, site, tmp_path):
    (tmp_path / "model.mlir").write_bytes(graph())
    # Playwright cannot click during a navigation, so the page does.
    start.evaluate(
        "() => { navigation.onnavigate = () => setTimeout(() => document.querySelector('#cancel').click()) }"
    )
    start.route(VIEW, lambda route: None)
    with start.expect_response(lambda response: response.request.method == "DELETE"):
        drop(start, tmp_path / "model.mlir")
    assert site.store.uploads() == []


def test_older_uploads_move_up_as_recent_ones_are_deleted(start, client):
    for number in range(14):
        post(client, title=f"upload {number}")
    start.reload()
    for oldest, more in ("upload 1", ["Show all 13"]), ("upload 0", []):
        button(start, "Delete").first.click()
        button(start.get_by_role("dialog"), "Delete").click()
        expect(start.locator(".recent a").last).to_have_text(oldest)
        expect(start.locator("#show-all")).to_have_text(more)


def test_renaming_and_deleting(start, client, site):
    post(client)
    start.reload()
    for text, key in ("dropped", "Escape"), (HOSTILE, "Enter"):
        button(start, "Rename").click()
        start.keyboard.type(text)
        start.keyboard.press(key)
        expect(start.get_by_role("link", name="model.mlir" if key == "Escape" else HOSTILE)).to_be_visible()
    button(start, "Delete").click()
    expect(start.get_by_role("dialog")).to_contain_text(HOSTILE)
    start.keyboard.press("Enter")
    assert [upload.title for upload in site.store.uploads()] == [HOSTILE]
    button(start, "Delete").click()
    button(start.get_by_role("dialog"), "Delete").click()
    expect(start.get_by_text("Nothing yet")).to_be_visible()
    assert site.store.uploads() == []


def test_signing_in_by_the_form_and_out(page, server, console_errors):
    page.goto(server.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    page.get_by_label("Token").fill(server.token)
    page.keyboard.press("Enter")
    expect(button(page, "Choose files")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert (page.context.cookies(), ["401" in message for message in console_errors]) == ([], [True] * 3)
    console_errors.clear()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, server, client, console_errors, scheme):
    page.emulate_media(color_scheme=scheme)
    post(client)
    findings = []
    for path in "/", "/v/gone?color=kind", f"/?token={server.token}":
        page.goto(server.url + path)
        findings += serious_findings(page)
    page.get_by_role("tab", name="Before and after").click()
    button(page, "Compare").click()
    findings += serious_findings(page)
    button(page, "Delete").click()
    assert findings + serious_findings(page) == []
    assert [re.search(r"\d{3}", message)[0] for message in console_errors] == ["401", "404"]
    console_errors.clear()
