import os
import re
import signal
import socket
import sys
import time
from urllib.error import HTTPError

import pytest

from passlens.cli.serving import _signals_put_off
from passlens.store import Store
from passlens.web import address
from processes import get, run, serving
from uploading import EXAMPLES, graph


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.mlir"
    path.write_bytes(graph())
    return path


def test_the_first_line_opens_the_graph_and_its_link_outlives_process_and_file(model):
    with serving(model) as first:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/v/[0-9a-f]{32}\?token=\w+", first.url)
        final, page = get(first.url)
        assert (final, "arith.addi" in page) == (first.root + first.path, True)
        drawing = get(f"{final}.svg")[1]
        first.process.kill()
    model.unlink()
    with serving("serve") as second:
        assert get(f"{second.root}{first.path}.svg")[1] == drawing
        assert "model.mlir" in get(second.url)[1]


def test_the_same_file_again_gives_the_same_link_and_ctrl_c_ends_quietly(model):
    with serving(model) as first, serving(model.name, cwd=model.parent) as second:
        assert (first.path, len(Store().uploads())) == (second.path, 1)
        get(first.url)
        first.process.send_signal(signal.SIGINT)
        output, messages = first.process.communicate()
        assert (first.process.returncode, output) == (0, "")
        assert "Traceback" not in messages
        assert Store().secret("token") not in messages


def test_two_graphs_open_as_their_diff():
    with serving(EXAMPLES / "residual.mlir", EXAMPLES / "residual.fused.mlir") as running:
        assert '"added"' in get(f"{running.root}{running.path}.json")[1]


def test_a_large_log_that_is_overwritten_meanwhile_is_still_shown_as_it_was(tmp_path):
    log = tmp_path / "passes.log"
    header = b"// -----// IR Dump After CSE (cse) //----- //\n"
    log.write_bytes(
        header + graph() + header + graph() + (b"// " + b"x" * (1 << 20) + b"\n") * 65 + header + graph("x.y")
    )
    with serving(log) as running:
        log.write_bytes(b"")
        assert "x.y" in get(f"{running.root}{running.path}.svg?dump=2&base=2")[1]


def test_a_read_error_has_its_place_and_line_in_the_terminal_and_on_the_page(model):
    model.write_bytes(graph().replace(b"  return", b'  "test.op"() {a = [1} : () -> ()\n  return'))
    with serving(model) as running:
        assert re.search(r"model\.mlir:3:\d+: .*\n.*\"test\.op\".*\n *\^", running.read_until("^"))
        assert re.search(r"model\.mlir:3:\d+", get(running.url)[1])


@pytest.mark.parametrize(("name", "content"), [("missing.mlir", None), ("empty.mlir", b""), ("notes", b"To do.\n")])
def test_nothing_usable_is_status_2_with_the_name_and_no_address(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = run(tmp_path / name, "--port", 0, "--no-browser")
    assert (result.returncode, result.stdout, Store().uploads()) == (2, "", [])
    assert name in result.stderr
    assert "Traceback" not in result.stderr


def test_a_taken_port_is_refused_if_asked_for_and_passed_over_if_not(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("--port", port, "--no-browser")
        assert (result.returncode, f"port {port} is in use" in result.stderr) == (2, True)
        monkeypatch.setattr(address, "_DEFAULT_PORTS", [port])
        with address.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port
    with address.listen("127.0.0.1", None) as freed:
        assert freed.getsockname()[1] == port


def test_the_browsers_command_line_holds_neither_token_nor_link(model, tmp_path):
    seen, browser = tmp_path / "seen", tmp_path / "browser.py"
    browser.write_text(f"import pathlib, sys; pathlib.Path({str(seen)!r}).write_text(sys.argv[1])")
    with serving(
        model, flags=["--port", "0"], env={**os.environ, "BROWSER": f"{sys.executable} {browser} %s"}
    ) as running:
        while running.process.poll() is None and not (seen.exists() and seen.read_text()):
            time.sleep(0.05)
        launch = seen.read_text()
        assert (Store().secret("token") in launch, running.path in launch) == (False, False)
        assert get(launch)[0] == running.root + running.path
        with pytest.raises(HTTPError, match="403") as caught:
            get(launch)
        caught.value.close()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_the_server_loads_waits_for_the_end_of_that(number):
    steps = []
    with pytest.raises(KeyboardInterrupt), _signals_put_off():
        signal.raise_signal(number)
        steps.append("loaded")
    assert steps == ["loaded"]
