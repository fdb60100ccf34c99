import re
import socket
import time

import pytest

from passlens.errors import PasslensError
from passlens.web import tickets
from passlens.web.app import create_app
from passlens.web.current import public_url
from passlens.web.site import Site
from uploading import post

HTML = {"Accept": "text/html"}
PUBLIC = "https://graphs.example/team"


def client_of(**settings):
    client = create_app(Site.open(token="secret", **settings)).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer secret"
    return client


@pytest.fixture
def stranger(app):
    return app.test_client()


@pytest.mark.parametrize("authorization", ["", "Bearer ", "Bearer wrong", "Bearer é", "Bearer a=b", "Basic dGhlOng="])
def test_all_but_viewing_takes_the_token(app, client, stranger, authorization):
    upload_id = post(client).json["id"]
    tried = 0
    for rule in app.url_map.iter_rules():
        if not rule.rule.startswith(("/v/", "/static/", "/launch/", "/healthz")):
            for method in rule.methods - {"HEAD"}:
                path = re.sub("<.*>", upload_id, rule.rule)
                response = stranger.open(path, method=method, headers={"Authorization": authorization})
                assert (response.status_code, upload_id in response.text) == (401, False), (method, path)
                tried += 1
    assert tried >= 7
    assert len(client.get("/api/uploads").json["uploads"]) == 1


@pytest.mark.parametrize("suffix", ["", ".svg", ".dot", ".json", ".html"])
def test_the_link_alone_shows_a_view_and_no_view_holds_the_token(client, stranger, site, suffix):
    url = post(client).json["url"] + suffix
    for viewer in client, stranger:
        response = viewer.get(url)
        assert (response.status_code, site.token in response.text) == (200, False)
        assert ("model.mlir" if suffix == ".html" else "arith.addi") in response.text
    assert stranger.get(f"/v/{'0' * 32}{suffix}").status_code == 404


def test_the_token_is_traded_for_a_cookie_that_does_not_hold_it(stranger, site):
    response = stranger.get(f"/?q=a%26b+c&token={site.token}&open=x&open=y")
    assert response.location == "/?q=a%26b+c&open=x&open=y"
    cookie = response.headers["Set-Cookie"]
    assert ("HttpOnly" in cookie, "SameSite=Lax" in cookie, site.token in cookie + response.text) == (True, True, False)
    assert stranger.get("/").status_code == 200
    assert post(stranger).status_code == 201


def test_a_wrong_token_leaves_the_address_too_and_signs_nobody_in(stranger):
    response = stranger.get("/?token=wrong", follow_redirects=True)
    assert (response.request.url, response.status_code) == ("http://localhost/", 401)


@pytest.mark.parametrize("path", ["//other.example/", "/\\other.example/", "/%0d%0aSet-Cookie:x"])
def test_the_trade_never_leads_to_another_site(stranger, path):
    location = stranger.get("/?token=x", environ_overrides={"PATH_INFO": path}).location
    assert re.fullmatch(r"/[\w%][\w%./-]*", location)


def test_a_cookie_ends_with_its_time_and_with_its_token(stranger, site, monkeypatch):
    name, value = stranger.get(f"/?token={site.token}").headers["Set-Cookie"].partition(";")[0].split("=")
    other = create_app(Site.open(token="changed")).test_client()
    other_name = other.get("/?token=changed").headers["Set-Cookie"].partition("=")[0]
    other.set_cookie(other_name, value)
    assert (other_name != name, other.get("/").status_code) == (True, 401)
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert stranger.get("/").status_code == 401


def test_the_token_comes_from_the_environment_or_else_stays_the_same(monkeypatch):
    generated = Site.open().token
    assert (Site.open().token, len(generated) >= 32) == (generated, True)
    monkeypatch.setenv("PASSLENS_TOKEN", "chosen\n")
    assert Site.open().token == "chosen"


def test_a_launch_ticket_works_once(app, stranger, site):
    launch = f"/launch/{site.tickets.issue('/v/abc')}"
    assert stranger.get(launch).location == "/v/abc"
    assert stranger.get("/").status_code == 200
    assert app.test_client().get(launch).status_code == 403


def test_a_launch_ticket_is_kept_from_another_user_and_expires(tmp_path, monkeypatch):
    table = tmp_path / "tcp"
    table.write_text("header\n0: 0100007F:C350 0100007F:1C6D 01 0:0 00:0 0 54321 0 99\n")
    monkeypatch.setattr(tickets, "_SOCKET_TABLES", [table])
    issued = tickets.Tickets()
    ticket = issued.issue("/")
    assert (issued.redeem(ticket, 50000, 7277), issued.redeem(ticket, 50001, 7277)) == (None, "/")
    monkeypatch.setattr(tickets, "_LIFETIME_SECONDS", -1)
    assert issued.redeem(issued.issue("/"), 50001, 7277) is None


@pytest.mark.parametrize(
    ("settings", "host", "status"),
    [
        ({}, "localhost:9999", 200),
        ({}, "127.0.0.1:2222", 200),
        ({}, "[::1]:7277", 200),
        ({}, "other.example", 400),
        ({}, "localhost.other.example", 400),
        ({}, "127.0.0.1.other.example", 400),
        ({}, "other.example@localhost", 400),
        ({}, "192.0.2.7", 400),
        ({}, "", 400),
        ({"public_url": PUBLIC}, "Graphs.Example", 200),
        ({"public_url": PUBLIC}, "localhost:8000", 200),
        ({"public_url": PUBLIC}, "sub.graphs.example", 400),
        ({"host": "0.0.0.0"}, "192.0.2.7:7277", 200),
        ({"host": "0.0.0.0"}, socket.gethostname(), 200),
        ({"host": "0.0.0.0"}, "other.example", 400),
    ],
)
def test_only_known_hosts_are_answered(settings, host, status):
    assert client_of(**settings).get("/healthz", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:8888"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:2222", "Sec-Fetch-Site": "same-origin"}, 201),
        ({}, 201),
    ],
)
def test_cross_site_writes_are_refused_even_with_the_token(client, site, headers, status):
    assert post(client, headers=headers, base_url="http://localhost:2222").status_code == status
    assert len(site.store.uploads()) == (status == 201)


@pytest.mark.parametrize("path", ["/", "/nothing", "/api/uploads", "/static/logo.svg", "/v/ID", "/v/ID.svg"])
def test_every_response_forbids_foreign_script_and_referrers(client, path):
    with client.get(path.replace("ID", post(client).json["id"]), headers=HTML) as response:
        policy = dict(
            rule.strip().partition(" ")[::2] for rule in response.headers["Content-Security-Policy"].split(";")
        )
        sources = policy.get("script-src", policy["default-src"]).split()
        unhashed = [source for source in sources if not source.startswith("'sha256-")]
        assert unhashed == ["'none'" if path.endswith(".svg") else "'self'"]
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_static_files_are_only_those_of_the_static_directory(stranger):
    assert stranger.get("/static/..%2fpyproject.toml").status_code == 404


@pytest.mark.parametrize("path", ["/team/", "/team", "/"])
def test_the_prefix_holds_whether_or_not_the_proxy_strips_it(path):
    client = client_of(public_url=PUBLIC + "/")
    link = post(client, headers={"Origin": "https://graphs.example"}).json["url"]
    assert link.startswith(f"{PUBLIC}/v/")
    addresses = re.findall(r'(?:href|src)="([^"]*)"', client.get(path).text)
    assert addresses
    assert all(address.startswith(("/team/", "data:")) for address in addresses)
    trade = client.get(f"{path}?token=secret", headers={"Host": "graphs.example"})
    assert trade.location == "/team/"
    assert {"Secure", "Path=/team"} <= set(trade.headers["Set-Cookie"].split("; "))


@pytest.mark.parametrize("url", ["graphs.example", "ftp://a", "http://a/?token=hush", "http://me:hush@a", "http://a b"])
def test_a_malformed_public_url_is_explained_without_being_repeated(url):
    with pytest.raises(PasslensError, match="must look like") as caught:
        Site.open(public_url=url)
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "asked", "expected"),
    [
        ({}, "localhost:7277", None),
        ({"public_url": PUBLIC}, "localhost:7277", f"{PUBLIC}/v/x"),
        ({"host": "0.0.0.0"}, "192.0.2.7:7277", "http://192.0.2.7:7277/v/x"),
        ({"host": "0.0.0.0"}, "localhost:7277", f"http://{socket.gethostname().lower()}:7277/v/x"),
    ],
)
def test_only_a_link_that_others_can_open_is_public(settings, asked, expected):
    with create_app(Site.open(**settings)).test_request_context(base_url=f"http://{asked}"):
        assert public_url("x") == expected
