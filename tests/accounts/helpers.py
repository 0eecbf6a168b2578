"""Accounts of a test's own, so that the standing cast is left as it is."""

from uuid import uuid4

from tests.support.client import Client
from tests.support.deployments import PASSWORD


class Browser(Client):
    """Keeps cookies and sends the CSRF token, as the pages do."""

    def __init__(self, deployment, **headers):
        super().__init__(deployment.url)
        self.headers.update(headers)
        self.event_hooks["request"].append(self._add_csrf_token)
        self.get("/api/session/")

    def _add_csrf_token(self, request):
        request.headers["X-CSRFToken"] = self.cookies.get("csrftoken", "")

    @property
    def user(self):
        return self.read("/api/session/")["user"]

    def attempt(self, username, password=PASSWORD):
        return self.post("/api/session/", json={"username": username, "password": password})

    def token_client(self, **settings):
        made = self.expect(201, "POST", "/api/tokens/", {"name": "script", **settings})
        return Client(str(self.base_url), made["secret"])


def unique(prefix):
    return f"{prefix}-{uuid4().hex[:8]}"


def secret_of(link):
    return link["path"].partition("#")[2]


def invitation(deployment, role="reviewer", **more):
    return secret_of(deployment.admin.expect(201, "POST", "/api/invitations/", {"role": role, **more}))


def newcomer(deployment, role="reviewer", **more):
    """A signed-in browser of a new account."""
    browser = Browser(deployment)
    account = {"secret": invitation(deployment, role, **more), "username": unique(role), "password": PASSWORD}
    browser.expect(201, "POST", "/api/invitations/accept/", account)
    return browser


def audited(deployment, search):
    """Oldest first."""
    return deployment.admin.get("/api/audit/", params={"search": search}).json()["results"][::-1]
