"""Changing and resetting passwords, and limits on guessing them."""

import re
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.accounts.helpers import Browser, newcomer, secret_of, unique
from tests.support.client import Client
from tests.support.deployments import PASSWORD, SingleProcess
from tests.support.processes import eventually, free_port

NEW = "a brand new passphrase"


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """A server that sends e-mail and trusts one proxy."""
    smtp = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    smtp.start()
    settings = {"STEPWELL_EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "STEPWELL_PROXIES": "1"}
    try:
        with SingleProcess(tmp_path_factory.mktemp("proxied"), **settings) as deployment:
            deployment.mailbox = smtp.handler
            yield deployment
    finally:
        smtp.stop()


def test_a_change_needs_the_old_password_and_ends_other_sessions(single):
    here, elsewhere = newcomer(single), Browser(single)
    username = here.user["username"]
    elsewhere.attempt(username)
    for current, password, field in (("wrong", NEW, "current"), (PASSWORD, "password", "password")):
        refusal = here.expect(400, "POST", "/api/account/password/", {"current": current, "password": password})
        assert list(refusal["fields"]) == [field]
    assert elsewhere.user is not None
    here.expect(204, "POST", "/api/account/password/", {"current": PASSWORD, "password": NEW})
    assert (here.user["username"], elsewhere.user) == (username, None)
    assert [elsewhere.attempt(username, password).status_code for password in (PASSWORD, NEW)] == [400, 201]


def test_an_admins_reset_link_works_once_and_for_that_user_only(stepwell):
    old_session, browser = newcomer(stepwell), Browser(stepwell)
    user = old_session.user
    secret = secret_of(stepwell.admin.expect(201, "POST", f"/api/users/{user['id']}/reset-link/"))
    for wrong in (f"1.{secret.partition('.')[2]}", f"{'9' * 40}.x", "nonsense"):
        browser.expect(400, "POST", "/api/password-resets/check/", {"secret": wrong})
    body = {"secret": secret, "password": NEW}
    assert browser.expect(201, "POST", "/api/password-resets/accept/", body)["user"]["id"] == user["id"]
    assert old_session.user is None
    Browser(stepwell).expect(400, "POST", "/api/password-resets/accept/", body)


@pytest.mark.parametrize("change", [{"role": "designer"}, {"is_active": False}])
def test_a_former_admins_reset_links_stop_working(single, change):
    issuer, path = newcomer(single, "admin"), f"/api/users/{newcomer(single).user['id']}/reset-link/"
    theirs, anothers = (secret_of(admin.expect(201, "POST", path)) for admin in (issuer, single.admin))

    def works(secret):
        return Browser(single).post("/api/password-resets/check/", json={"secret": secret}).is_success

    assert works(theirs)
    single.admin.expect(200, "PATCH", f"/api/users/{issuer.user['id']}/", change)
    unsigned, other_issuer = theirs.rpartition(".")[0], anothers.rpartition(".")[2]
    assert [works(each) for each in (theirs, unsigned, f"{unsigned}.{other_issuer}")] == [False] * 3
    assert works(anothers)


def test_the_operator_prints_links_for_a_new_or_a_locked_out_admin(single):
    for arguments, check, expected in (
        (("invite", "admin"), "invitations", {"role": "admin", "email": ""}),
        (("reset_link", "Admin"), "password-resets", {"username": "admin"}),
    ):
        secret = single.manage(*arguments).stdout.strip().partition("#")[2]
        assert Browser(single).expect(200, "POST", f"/api/{check}/check/", {"secret": secret}) == expected


def test_a_forgotten_password_is_reset_by_email_without_telling_who_exists(proxied, single):
    user, browser = newcomer(proxied, email="forgetful@example.test").user, Browser(proxied)
    for name in ("nobody@example.test", "Forgetful@example.test"):
        browser.expect(204, "POST", "/api/password-resets/", {"username": name})
    (message,) = eventually(lambda: proxied.mailbox)
    assert message["To"] == user["email"]
    secret = re.search(rf"{proxied.url}/reset#(\S+)", message.get_content())[1]
    browser.expect(201, "POST", "/api/password-resets/accept/", {"secret": secret, "password": NEW})
    assert "Ask an admin" in Browser(single).expect(400, "POST", "/api/password-resets/", {"username": "x"})["detail"]


def test_five_wrong_passwords_pause_that_name_even_when_tried_side_by_side(stepwell):
    username = newcomer(stepwell).user["username"]
    # With no proxy declared, a forwarded address is only the caller's word.
    browsers = [Browser(stepwell, **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda browser: browser.attempt(username, "wrong").status_code, browsers))
    assert set(statuses) <= {400, 429}
    for _ in range(5 - statuses.count(400)):  # in a tie, more may be turned away than need be
        assert browsers[0].attempt(username, "wrong").status_code == 400
    assert statuses.count(400) <= 5
    refused = browsers[0].attempt(username.upper())
    assert (refused.status_code, "15 minutes" in refused.text) == (429, True)
    assert 0 < int(refused.headers["Retry-After"]) <= 900
    assert browsers[0].attempt(unique("other"), "wrong").status_code == 400


def test_behind_a_proxy_one_clients_guesses_do_not_lock_out_another(proxied):
    def client(forwarded):
        return Browser(proxied, **{"X-Forwarded-For": forwarded})

    guesses = [client(f"192.0.2.{n}, 2001:db8::{n}").attempt("viewer", "wrong").status_code for n in range(6)]
    assert guesses == [400] * 5 + [429]
    assert client("198.51.100.7").attempt("viewer").status_code == 201
    proxied.python(
        "from designer.accounts.models import Attempt; from designer.accounts.throttle import WINDOW\n"
        "from django.db.models import F; Attempt.objects.update(created_at=F('created_at') - WINDOW)"
    )
    assert client("2001:db8::1").attempt("viewer").status_code == 201


def test_the_session_cookie_stays_on_this_site_and_no_other_origin_may_read_a_reply(single):
    browser = Client(single.url).sign_in("viewer", PASSWORD)
    (cookie,) = (each for each in browser.cookies.jar if each.name == "stepwell_session")
    assert (cookie.get_nonstandard_attr("SameSite"), cookie.has_nonstandard_attr("HttpOnly")) == ("Lax", True)
    foreign = {"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    for method in ("GET", "OPTIONS"):
        assert "Access-Control-Allow-Origin" not in browser.request(method, "/api/workflows/", headers=foreign).headers
