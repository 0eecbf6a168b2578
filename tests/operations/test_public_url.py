"""One setting makes the server fit to stand behind a TLS proxy."""

import re

import pytest

from tests.support.client import Client
from tests.support.deployments import PASSWORD, SingleProcess

HOST = "stepwell.example.test:8443"  # only ever sent as a header, to the server on loopback
PUBLIC = f"https://{HOST}"


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    with SingleProcess(tmp_path_factory.mktemp("public"), STEPWELL_PUBLIC_URL=PUBLIC) as deployment:
        yield deployment


def test_the_deployment_check_is_clean_with_an_https_url_only(public, single):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    assert public.manage(*check).stdout == "System check identified no issues (0 silenced).\n"
    assert single.manage(*check).returncode == 1


@pytest.mark.parametrize("proxy_sets", [{}, {"Host": HOST}, {"Host": HOST, "X-Forwarded-Proto": "https"}])
def test_signing_in_works_whichever_headers_the_proxy_sets(public, proxy_sets):
    page = Client(public.url).get("/", headers=proxy_sets)
    assert (page.status_code, "max-age" in page.headers["Strict-Transport-Security"]) == (200, True)
    token = page.cookies["csrftoken"]
    headers = {**proxy_sets, "Cookie": f"csrftoken={token}", "X-CSRFToken": token}

    def sign_in(origin):
        credentials = {"username": "viewer", "password": PASSWORD}
        return Client(public.url).post("/api/session/", json=credentials, headers={**headers, "Origin": origin})

    assert sign_in(f"http://{HOST}").status_code == 403
    cookies = sign_in(PUBLIC).headers.get_list("Set-Cookie")
    assert ["Secure" in cookie for cookie in cookies] == [True, True]


def test_links_and_redirects_use_the_public_url(public):
    assert public.admin.read("/api/audit/?limit=1")["next"].startswith(f"{PUBLIC}/api/audit/")
    plain = Client(public.url).get("/inbox?view=all", headers={"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{PUBLIC}/inbox?view=all")
    assert public.viewer.get("/api/runs/", headers={"Host": "other.test"}).status_code == 400
    assert Client(public.url).get("/healthz", headers={"Host": "other.test"}).status_code == 200


def test_pages_allow_only_their_own_scripts_and_styles(single):
    pages = [Client(single.url).get("/") for _ in range(2)]
    nonces = [re.search(r'nonce="([^"]+)"', page.text)[1] for page in pages]
    policy = pages[0].headers["Content-Security-Policy"]
    assert nonces[0] != nonces[1]
    assert "unsafe" not in policy
    assert {"default-src 'none'", f"script-src 'self' 'nonce-{nonces[0]}'"} <= set(policy.split("; "))
