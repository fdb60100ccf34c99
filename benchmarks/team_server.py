"""Run the team server of docs/deployment.md on loopback, from that page's own commands, and try it."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

from tests.postgres_server import free_port

from benchmarks.live_server import fetch, serving
from benchmarks.measuring import PASSLENS
from passlens import examples

MANUAL = Path(__file__).parents[1] / "docs" / "deployment.md"
GRAPH = Path(examples.__file__).with_name("v1_nested_loops.pb")
CERTIFICATE = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem "
    "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
)
Checks = Iterator[tuple[str, bool]]


def manual_blocks(scratch: Path, port: int) -> list[str]:
    """The page's code blocks, with this trial's ports and directories."""
    text = MANUAL.read_text(encoding="utf-8")
    for written, tried in {
        "https://graphs.example.com": f"https://localhost:{port}",
        "graphs.example.com": "localhost",
        "listen 443": f"listen 127.0.0.1:{port}",
        ":7277": f":{free_port()}",
        "/var/lib/passlens": f"{scratch}/data",
        "/var/backups/passlens": f"{scratch}/backup",
        "/etc/ssl/passlens": str(scratch),
    }.items():
        text = text.replace(written, tried)
    return re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)


def shell(script: str) -> str:
    return subprocess.run(["sh", "-ec", script], check=True, capture_output=True, text=True).stdout.strip()


@contextmanager
def daemon(script: str) -> Iterator[None]:
    with Path("log").open("a") as log:
        process = subprocess.Popen(["sh", "-ec", script], stdout=log, stderr=log, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def is_healthy(url: str) -> bool:
    for _ in range(100):
        with suppress(OSError):
            if fetch(f"{url}/healthz")[0] == 200:
                return True
        time.sleep(0.2)
    return False


def try_server(url: str, read_token: str, back_up: str) -> Checks:
    yield "the health check answers", is_healthy(url)
    token = os.environ["PASSLENS_TOKEN"] = shell(read_token)
    bearer = {"Authorization": f"Bearer {token}"}
    yield "every worker takes the token", all(fetch(f"{url}/api/uploads", bearer)[0] == 200 for _ in range(40))
    yield "the start page is closed without it", fetch(f"{url}/")[0] == 401
    with build_opener(HTTPCookieProcessor()).open(f"{url}/?token={token}") as page:
        yield "signing in leaves a clean address", page.url == f"{url}/"

    link = subprocess.check_output([PASSLENS, "share", GRAPH, "--server", url], text=True).strip()
    yield "share gives a public link", link.startswith(f"{url}/v/")
    drawings = {fetch(f"{link}.svg") for _ in range(40)}
    status, drawing = drawings.pop()
    yield "every worker draws the same bytes", status == 200 and b"data-op" in drawing and not drawings
    assets = re.findall(r'(?:href|src)="(/[^"]*/static/[^"]+)"', fetch(link)[1].decode())
    origin = url.removesuffix("/passlens")
    yield "the viewer's files load under the prefix", {fetch(origin + asset)[0] for asset in assets} == {200}
    yield "a 200 KB link opens", fetch(f"{link}.svg?{'&'.join(['closed=' + 'x' * 92] * 2000)}")[0] == 200
    yield "an unknown host is refused", fetch(link, {"Host": "other.example"})[0] == 400

    Path("backup").mkdir()
    shell(back_up)
    upload_id = link.rpartition("/")[2]
    with serving(Path("backup")) as restored:
        yield "the backup opens the link", fetch(f"{restored.url}/v/{upload_id}.svg") == (200, drawing)
    log = Path("log").read_text(encoding="utf-8")
    yield "the logs hold neither token nor link", "Booting worker" in log and token not in log and upload_id not in log


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        scratch, port = Path(directory), free_port()
        # nginx's workers run as another user if it is started by root.
        scratch.chmod(0o711)
        os.environ.pop("PASSLENS_TOKEN", None)
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
        os.environ["SSL_CERT_FILE"] = str(scratch / "cert.pem")
        gunicorn, read_token, site, back_up = manual_blocks(scratch, port)
        shell(CERTIFICATE)
        spools = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path("nginx.conf").write_text(f"daemon off; pid nginx.pid; events {{}} http {{ {spools} {site} }}")
        with daemon(gunicorn), daemon("nginx -p . -c nginx.conf -e stderr"):
            results = dict(try_server(f"https://localhost:{port}/passlens", read_token, back_up))
    for check, passed in results.items():
        print("ok    " if passed else "FAILED", check)
    raise SystemExit(not all(results.values()))


if __name__ == "__main__":
    main()
