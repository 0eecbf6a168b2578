"""Sign-in by OpenID Connect, against a provider on loopback."""

import time

import pytest

from tests.accounts.helpers import Browser, invitation, newcomer, unique
from tests.accounts.provider import Provider, new_key
from tests.support.client import Client
from tests.support.deployments import SingleProcess


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    with SingleProcess(tmp_path_factory.mktemp("oidc"), **provider.environment) as deployment:
        yield deployment


@pytest.fixture(autouse=True)
def _someone_new(provider, server):
    provider.signing_key = provider.key
    provider.claims = {"sub": unique("subject"), "preferred_username": unique("sso"), "email": "sso@example.test"}
    with server.expecting_no_traceback():
        yield


def callback_url(browser, **purpose):
    url = browser.expect(200, "POST", "/api/session/oidc/", purpose)["url"]
    return Client(url).get(url).headers["Location"]


def go_through(browser, **purpose):
    """Where the browser lands."""
    return browser.get(callback_url(browser, **purpose)).headers["Location"]


def failure(browser):
    return browser.read("/api/session/options/")["failure"]


def test_an_invitation_is_accepted_and_the_identity_then_signs_in_until_deactivated(server, provider):
    first, second, third = Browser(server), Browser(server), Browser(server)
    assert go_through(first, invitation=invitation(server, "designer")) == "/"
    user = first.user
    (session,) = [cookie for cookie in first.cookies.jar if cookie.name == "stepwell_session"]
    assert session.expires > time.time() + 13 * 86_400
    assert (user["username"], user["role"]) == (provider.claims["preferred_username"], "designer")
    assert (user["email"], user["has_password"]) == ("sso@example.test", False)
    assert (go_through(second, next="/runs?status=failed"), second.user["id"]) == ("/runs?status=failed", user["id"])
    server.admin.expect(200, "PATCH", f"/api/users/{user['id']}/", {"is_active": False})
    assert (go_through(third), third.user) == ("/sign-in-failed", None)
    assert "deactivated" in failure(third)


def test_the_same_name_or_address_does_not_open_an_existing_account(server, provider):
    existing, browser = newcomer(server, "admin", email="same@example.test").user, Browser(server)
    provider.claims |= {"preferred_username": existing["username"], "email": existing["email"], "email_verified": True}
    assert (go_through(browser), browser.user) == ("/sign-in-failed", None)
    assert "No account here" in failure(browser)
    go_through(browser, invitation=invitation(server, "viewer"))
    assert (browser.user["username"], browser.user["role"]) == (f"{existing['username']}-2", "viewer")


def test_a_signed_in_user_connects_an_identity_that_nobody_else_has(server):
    owner, other, later = newcomer(server), newcomer(server), Browser(server)
    go_through(owner, connect=True)
    assert go_through(other, connect=True) == "/sign-in-failed"
    go_through(later)
    assert (later.user["id"], other.user["has_single_sign_on"]) == (owner.user["id"], False)


@pytest.mark.parametrize("wrong", [{"aud": "another"}, {"iss": "http://127.0.0.1:1"}, {"nonce": "old"}, {"exp": 1}, {}])
def test_an_id_token_with_a_wrong_claim_or_signature_is_refused(server, provider, wrong):
    provider.claims |= wrong
    if not wrong:
        provider.signing_key = new_key()
    browser = Browser(server)
    assert (go_through(browser, invitation=invitation(server)), browser.user) == ("/sign-in-failed", None)
    assert "could not confirm" in failure(browser)


def test_a_callback_works_only_in_the_browser_that_began_it(server):
    began, idle, busy = Browser(server), Browser(server), Browser(server)
    url = callback_url(began, invitation=invitation(server))
    callback_url(busy)
    for other in (idle, busy):
        assert (other.get(url).headers["Location"], other.user) == ("/sign-in-failed", None)
    began.get(url)
    assert began.user is not None


@pytest.mark.parametrize("next", ["//127.0.0.1:1/", "http://127.0.0.1:1/", "/\\127.0.0.1:1"])
def test_the_page_to_return_to_is_on_this_server(server, next):
    assert "next" in Browser(server).expect(400, "POST", "/api/session/oidc/", {"next": next})["fields"]


def test_a_default_role_lets_in_everyone_whom_the_provider_knows(provider, tmp_path):
    provider.claims["email_verified"] = False
    with SingleProcess(tmp_path, **provider.environment, STEPWELL_OIDC_ROLE="viewer") as open_server:
        browser = Browser(open_server)
        go_through(browser)
        assert (browser.user["role"], browser.user["email"]) == ("viewer", "")
