"""Fixtures for all tests: an app with its own store, the same app on a port, and a page in Chromium."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

TOKEN = "the-tests-token"


@pytest.fixture(autouse=True)
def _private_environment(tmp_path, monkeypatch):
    """No test, and no command that it runs, sees the developer's own store or settings."""
    for name in [name for name in os.environ if name.startswith("PASSLENS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PASSLENS_DATA_DIR", str(tmp_path.with_name(f"{tmp_path.name}-store")))


@pytest.fixture
def site(_private_environment):
    from passlens.web.site import Site

    site = Site.open(token=TOKEN)
    yield site
    site.scheduler.close()


@pytest.fixture
def app(site):
    from passlens.web.app import create_app

    return create_app(site)


@pytest.fixture
def client(app):
    """Sends the token. `app.test_client()` is someone without it."""
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TOKEN}"
    return client


@pytest.fixture
def upload(site):
    """Stores paths as `passlens PATH...` does, and gives the path of their view: /v/<id>."""
    from passlens.inputs import gather
    from passlens.web.jobs import Submission, submit

    def upload(*paths):
        title = " → ".join(Path(path).name for path in paths)
        return f"/v/{submit(site, Submission([gather(str(path)) for path in paths], title)).upload.id}"

    return upload


@dataclass
class Server:
    url: str
    token: str
    _upload: object

    def upload(self, *paths):
        return self.url + self._upload(*paths)


@pytest.fixture
def server(app, upload):
    from serving import serving

    with serving(app) as running:
        yield Server(f"http://127.0.0.1:{running.effective_port}", TOKEN, upload)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    import chromium

    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="session")
def _firefox(tmp_path_factory):
    from firefox import launch

    with launch(tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture
def firefox(_firefox, server):
    _firefox.errors.clear()
    yield _firefox
    errors = list(_firefox.errors)
    _firefox.goto("about:blank")
    assert errors == []


@pytest.fixture
def console_errors():
    """What `page` has logged. A test that expects an error checks it here, and clears the list."""
    return []


@pytest.fixture
def page(browser, console_errors, server):
    """Takes `server` so as to close before it does: a page that is still loading would log its absence."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        yield context.new_page()
    assert console_errors == []


def pytest_configure():
    # A shell's background job ignores Ctrl+C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
