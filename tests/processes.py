"""Running the `passlens` command as a user does."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, build_opener

PASSLENS = Path(sys.executable).with_name("passlens")


def run(*args, **options):
    return subprocess.run([PASSLENS, *map(str, args)], capture_output=True, text=True, timeout=120, **options)


def output_of(*command, **options):
    """Of any program, which must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass
class Running:
    process: subprocess.Popen
    url: str
    """As printed, with the token."""

    @property
    def root(self):
        return f"http://{urlsplit(self.url).netloc}"

    @property
    def path(self):
        return urlsplit(self.url).path

    def read_until(self, text):
        """What it has written to stderr, up to the line that holds the text."""
        seen = ""
        while text not in seen:
            line = self.process.stderr.readline()
            assert line, seen
            seen += line
        return seen


@contextmanager
def serving(*args, command=PASSLENS, flags=("--port", "0", "--no-browser"), **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([command, *map(str, args), *flags], **pipes, **options) as process:
        # A server that never says what a test waits for ends the wait by ending.
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield Running(process, url)
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


def get(url, data=None, opener=None):
    """The final address and the body, following redirects with cookies as a browser does."""
    with (opener or build_opener(HTTPCookieProcessor())).open(url, data) as response:
        return response.url, response.read().decode()
