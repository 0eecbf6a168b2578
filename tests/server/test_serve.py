"""`manage.py serve` and `create_token`."""

import re
import signal
import stat

from tests.support.client import Client
from tests.support.deployments import PASSWORD, SingleProcess
from tests.support.processes import free_port


def test_the_first_start_makes_private_files_and_a_link_for_one_admin(tmp_path):
    server = SingleProcess(tmp_path)
    try:
        server.start()
        secret = re.search(rf"{server.url}/join#(\S+)", server.server.output())[1]
        browser = Client(server.url)
        assert browser.read("/api/session/") == {"user": None, "needs_first_admin": True}
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        account = {"secret": secret, "username": "admin", "password": PASSWORD}
        assert browser.expect(201, "POST", "/api/invitations/accept/", account)["user"]["role"] == "admin"
        private = [file for pattern in ("*.key", "*.sqlite3*") for file in (tmp_path / "data").glob(pattern)]
        assert {stat.S_IMODE(file.stat().st_mode) for file in private} == {0o600}

        assert server.server.stop(signal.SIGINT) == 0
        assert server.server.output().endswith("Stepwell has stopped.\n")
        server.start()
        assert "/join" not in server.server.output()
        assert browser.read("/api/session/")["user"]["username"] == "admin"
        assert "Traceback" not in server.logs()
    finally:
        server.kill()


def test_a_second_server_on_the_same_data_gets_one_line(single):
    refused = single.manage("serve", "--port", free_port())
    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, "Another server is using" in line) == (1, True)


def test_a_taken_port_gets_one_line(single, tmp_path):
    refused = SingleProcess(tmp_path).manage("serve", "--port", single.port)
    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, f"Port {single.port} is already in use" in line) == (1, True)


def test_an_unknown_host_name_is_explained(single):
    response = single.viewer.get("/api/workflows/", headers={"Host": "other.test"})
    assert (response.status_code, "STEPWELL_PUBLIC_URL" in response.text) == (400, True)


def test_create_token_prints_only_a_token(single):
    made = single.manage("create_token", "script", "--role", "viewer")
    assert (made.returncode, made.stderr, made.stdout.count("\n")) == (0, "", 1)
    assert Client(single.url, made.stdout.strip()).read("/api/session/")["user"]["role"] == "viewer"
