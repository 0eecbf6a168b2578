"""Every route and socket, as each role and as nobody."""

import json
import re
from uuid import uuid4

import pytest
from django.urls import URLResolver, get_resolver
from websockets.exceptions import ConnectionClosed, InvalidStatus

from designer.server.sockets import socket_routes
from tests.support.client import Client
from tests.support.deployments import PASSWORD
from tests.support.documents import approval
from tests.support.routes import ROUTES, SOCKETS
from tests.support.routes.roles import WHO


def served(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from served(pattern.url_patterns, prefix + str(pattern.pattern))
            continue
        view = getattr(pattern.callback, "cls", None)
        methods = [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)] or ["get"]
        yield from (f"{method.upper()} {prefix}{pattern.pattern}" for method in methods)


def test_the_table_knows_every_route_and_socket():
    assert sorted(served(get_resolver().url_patterns)) == sorted(ROUTES)
    assert sorted(str(route.pattern) for route in socket_routes) == sorted([*SOCKETS, ""])


def client_for(deployment, who):
    return Client(deployment.url) if who == "nobody" else getattr(deployment, who)


@pytest.mark.parametrize("who", WHO)
def test_each_route_admits_exactly_its_roles(single, who):
    client, wrong = client_for(single, who), []
    client.get("/api/session/")
    for route, admitted in ROUTES.items():
        method, pattern = route.split(" ")
        path = "" if pattern.startswith("^") else re.sub(r"<int:\w+>", "1", pattern)
        path = re.sub(r"<[\w:]+>", str(uuid4()), path)
        response = client.request(method, f"/{path}", headers={"X-CSRFToken": client.cookies["csrftoken"]})
        refusal = 401 if who == "nobody" else 403
        if not (response.status_code not in (401, 403, 500) if who in admitted else response.status_code == refusal):
            wrong.append((route, response.status_code))
    client.cookies.clear()
    assert wrong == []


def opens(client, path, **headers):
    try:
        with client.socket(path, **headers):
            return True
    except InvalidStatus as refusal:
        assert refusal.response.status_code == 403
        return False


@pytest.mark.parametrize("who", WHO)
def test_each_socket_admits_exactly_its_roles(single, who):
    run, client = single.designer.run(approval()), client_for(single, who)
    for pattern, admitted in SOCKETS.items():
        assert opens(client, f"/{pattern.replace('<uuid:pk>', run['id'])}") == (who in admitted), pattern
    assert not opens(client, "/ws/other/")
    assert not opens(client, f"/ws/runs/{uuid4()}/")


def test_a_session_needs_its_csrf_token_and_its_own_origin(single):
    browser = Client(single.url).sign_in("Designer", PASSWORD)
    body, elsewhere = {"document": approval()}, "http://127.0.0.1:1"
    assert browser.post("/api/workflows/", json=body).status_code == 201
    assert browser.post("/api/workflows/", json=body, headers={"X-CSRFToken": ""}).status_code == 403
    assert "STEPWELL_PUBLIC_URL" in browser.post("/api/workflows/", json=body, headers={"Origin": elsewhere}).text
    assert opens(browser, "/ws/changes/", Origin=single.url)
    assert not opens(browser, "/ws/changes/", Origin=elsewhere)
    assert not opens(browser, "/ws/changes/", Origin="null")
    assert not opens(browser, "/ws/changes/")


def test_signing_in_needs_the_password_and_a_csrf_token(single):
    browser, credentials = Client(single.url), {"username": "viewer", "password": PASSWORD}
    browser.expect(403, "POST", "/api/session/", credentials)
    browser.get("/api/session/")
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
    browser.expect(400, "POST", "/api/session/", {**credentials, "password": "wrong"})
    assert browser.read("/api/session/")["user"] is None
    Client(single.url, "sw_made_up").expect(401, "GET", "/api/workflows/")


def test_signing_out_closes_the_sessions_sockets(single):
    browser = Client(single.url).sign_in("viewer", PASSWORD)
    with browser.socket("/ws/changes/", Origin=single.url) as socket:
        browser.expect(204, "DELETE", "/api/session/")
        with pytest.raises(ConnectionClosed, match="4403"):
            while True:
                json.loads(socket.recv(10))


def test_an_invitation_makes_one_account_with_its_role(stepwell):
    secret = stepwell.admin.expect(201, "POST", "/api/invitations/", {"role": "reviewer"})["path"].partition("#")[2]
    browser = Client(stepwell.url)
    browser.get("/api/session/")

    def join(status, username, password=PASSWORD):
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        body = {"secret": secret, "username": username, "password": password}
        return browser.expect(status, "POST", "/api/invitations/accept/", body)

    assert "password" in join(400, "invited", "1234")["fields"]
    assert "taken" in join(400, "ADMIN")["detail"]
    assert join(201, "invited")["user"]["role"] == "reviewer"
    assert "has been used" in join(400, "second")["detail"]
