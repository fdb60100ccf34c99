"""Driving the Firefox on PATH by WebDriver BiDi, which it speaks itself. Playwright needs a build of its own."""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

ENTER = "\ue007"
_SECONDS = 60
# No background traffic. With no name resolved, only the tests' own 127.0.0.1 is left.
_QUIET = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,",
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "ui.prefersReducedMotion": 1,
}


@contextmanager
def launch(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed; `make firefox` installs it"
    (profile / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(_QUIET[name])});\n' for name in _QUIET))
    log = profile / "output.log"
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            address = _wait(lambda: re.search(r"listening on (ws://\S+)\n", log.read_text()), log.read_text)[1]
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=_SECONDS) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def _wait(attempt, describe):
    deadline = time.monotonic() + _SECONDS
    while not (result := attempt()):
        if time.monotonic() > deadline:
            pytest.fail(f"Gave up waiting: {describe()}")
        time.sleep(0.05)
    return result


class Firefox:
    """One tab. Clicks and keys are real input events."""

    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count()
        self.errors = []
        """What pages have thrown, or logged as an error."""
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": 1400, "height": 900})

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        return json.loads(self._run(f"(async () => JSON.stringify((await ({expression})) ?? null))()")["value"])

    def expect(self, selector, text=""):
        """Waits for a visible element with that text in it."""
        self._element(selector, text)

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self._element(selector, text)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, keys):
        self.expect("body:not(.busy)")
        self._act("key", [{"type": event, "value": key} for key in keys for event in ("keyDown", "keyUp")])

    def choose_file(self, selector, path):
        field = {"sharedId": self._run(f"document.querySelector({selector!r})")["sharedId"]}
        self._send("input.setFiles", context=self._tab, element=field, files=[str(path)])

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot", context=self._tab)["data"])

    def _element(self, selector, text):
        expression = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((one) => one.checkVisibility() && one.textContent.includes({json.dumps(text)}))"""

        def attempt():
            try:
                return self._run(expression).get("sharedId")
            except ConnectionError:  # The page is being replaced.
                return None

        return {"sharedId": _wait(attempt, lambda: f"no {selector} with {text!r}; the page logged {self.errors}")}

    def _run(self, expression):
        answer = self._send("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def _act(self, device, actions):
        self._send(
            "input.performActions", context=self._tab, actions=[{"type": device, "id": device, "actions": actions}]
        )

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_SECONDS))).get("id") != number:
            if message.get("method") == "log.entryAdded" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        if message["type"] == "error":
            raise ConnectionError(f"{method}: {message['message']}")
        return message["result"]
