"""Where the server listens, the names by which it may be reached, and the prefix it lives under."""

from __future__ import annotations

import errno
import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from passlens.errors import PasslensError
from passlens.patterns import lazy_pattern

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 7277
_DEFAULT_PORTS = range(DEFAULT_PORT, DEFAULT_PORT + 20)
_HOST = r"(?P<name>[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?"
_HOST_HEADER = lazy_pattern(_HOST, re.ASCII | re.IGNORECASE)
_SERVER_URL = lazy_pattern(rf"https?://{_HOST}(?:/[\w.~@:+-]+)*", re.ASCII | re.IGNORECASE)


def listen(host: str, port: int | None) -> socket.socket:
    """Opens the port, or else the first free one from the default up, so that links stay the same from run to run."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [*_DEFAULT_PORTS, 0] if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise PasslensError(f"cannot listen on {host}: {error.strerror}") from error
    raise PasslensError(f"port {port} is in use. Choose another with --port, or leave the choice to passlens.")


def server_url(text: str) -> str:
    """The address of a server, checked, without its final slash."""
    url = text.strip().rstrip("/")
    if not _SERVER_URL.fullmatch(url):
        # The text is not repeated, as it may hold a token or a password.
        raise PasslensError(
            "a server's address must look like https://host[:port][/prefix], with no query and no user name"
        )
    return url


def host_name(header: str) -> str:
    """The name in a Host header, without its port; empty if it is malformed."""
    match = _HOST_HEADER.fullmatch(header)
    return match["name"].strip("[]").lower() if match else ""


def is_loopback(name: str) -> bool:
    ip = _ip(name)
    return ip.is_loopback if ip else name == "localhost"


@dataclass(frozen=True)
class Address:
    host: str = DEFAULT_HOST
    """Where the server listens."""
    public_url: str | None = None

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url or "").path

    @property
    def public_name(self) -> str | None:
        return urlsplit(self.public_url or "").hostname

    def allows(self, name: str) -> bool:
        """Ports are not compared, since a tunnel has its own. Only a name can be rebound by a hostile site's DNS."""
        if is_loopback(name) or name in (self.public_name, self.host.lower()):
            return bool(name)
        return not is_loopback(self.host) and (_ip(name) is not None or name == socket.gethostname().lower())

    def direct_url(self, port: int) -> str:
        """The address that leads straight to the port, past any proxy."""
        ip = _ip(self.host)
        name = socket.gethostname().lower() if ip and ip.is_unspecified else self.host
        return f"http://{f'[{name}]' if ':' in name else name}:{port}{self.prefix}"

    def local_url(self, port: int) -> str:
        """The address for a browser on this machine."""
        host = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(self.host, self.host)
        return Address(host, self.public_url).direct_url(port)

    def mount(self, app: WSGIApplication) -> WSGIApplication:
        """Serve under the prefix, whether or not a proxy has already taken it off."""
        prefix = self.prefix

        def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            path = environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", "")
            if f"{path}/".startswith(f"{prefix}/"):
                path = path.removeprefix(prefix)
            return app({**environ, "SCRIPT_NAME": prefix, "PATH_INFO": path or "/"}, start_response)

        return mounted


def _ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
