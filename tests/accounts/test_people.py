"""Users, groups, invitations, tokens and the audit log."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from websockets.exceptions import ConnectionClosed

from tests.accounts.helpers import Browser, audited, invitation, newcomer, unique
from tests.support.deployments import PASSWORD


def change(deployment, user, status=200, **changes):
    return deployment.admin.expect(status, "PATCH", f"/api/users/{user['id']}/", changes)


def new_group(deployment, **more):
    return deployment.admin.expect(201, "POST", "/api/groups/", {"name": unique("Group"), **more})


def test_deactivating_ends_sessions_tokens_and_sockets_until_reactivated(stepwell):
    browser = newcomer(stepwell)
    user, script = browser.user, browser.token_client()
    with browser.socket("/ws/changes/", Origin=stepwell.url) as socket:
        change(stepwell, user, is_active=False)
        with pytest.raises(ConnectionClosed, match="4403"):
            while True:
                socket.recv(20)
    assert browser.user is None
    script.expect(401, "GET", "/api/tokens/")
    assert Browser(stepwell).attempt(user["username"]).status_code == 400
    change(stepwell, user, is_active=True)
    assert script.read("/api/session/")["user"]["id"] == user["id"]


def test_a_new_role_holds_at_once_and_is_audited(stepwell):
    browser = newcomer(stepwell, "viewer")
    browser.expect(403, "GET", "/api/groups/")
    change(stepwell, browser.user, role="reviewer")
    browser.read("/api/groups/")
    (entry,) = audited(stepwell, f"{browser.user['username']} ROLE")
    assert (entry["user"]["username"], entry["action"]) == ("admin", "user.role_changed")
    assert "from viewer to reviewer" in entry["summary"]


def test_nobody_changes_their_own_role_and_a_token_cannot_redirect_reset_links(single):
    browser = newcomer(single)
    browser.expect(400, "PATCH", "/api/account/", {"role": "admin"})
    browser.token_client().expect(400, "PATCH", "/api/account/", {"email": "other@example.test"})
    changed = browser.expect(200, "PATCH", "/api/account/", {"name": "Night shift", "email": "night@example.test"})
    assert (changed["name"], changed["email"], changed["role"]) == ("Night shift", "night@example.test", "reviewer")


def test_two_admins_cannot_remove_each_other(own_cluster):
    admins = [own_cluster.admin, newcomer(own_cluster, "admin")]
    paths = [f"/api/users/{admin.read('/api/session/')['user']['id']}/" for admin in reversed(admins)]
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda admin, path: admin.patch(path, json={"role": "viewer"}), admins, paths))
    statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) in ([200, 403], [200, 409])
    winner = statuses.index(200)
    assert "only admin" in admins[winner].expect(409, "PATCH", paths[1 - winner], {"is_active": False})["detail"]


def test_a_former_admins_invitations_stop_working(single):
    admin = newcomer(single, "admin")
    secret = admin.expect(201, "POST", "/api/invitations/", {"role": "admin"})["path"].partition("#")[2]
    change(single, admin.user, is_active=False)
    Browser(single).expect(400, "POST", "/api/invitations/check/", {"secret": secret})


def test_an_invitation_gives_its_groups_and_address_and_can_be_revoked(stepwell):
    group, email = new_group(stepwell), f"{unique('to')}@example.test"
    user = newcomer(stepwell, email=email, groups=[group["id"]]).user
    assert (user["email"], [each["id"] for each in user["groups"]]) == (email, [group["id"]])
    secret = invitation(stepwell, email=email)
    (pending,) = [each for each in stepwell.admin.read("/api/invitations/") if each["email"] == email]
    stepwell.admin.expect(204, "DELETE", f"/api/invitations/{pending['id']}/")
    account = {"secret": secret, "username": unique("late"), "password": PASSWORD}
    Browser(stepwell).expect(400, "POST", "/api/invitations/accept/", account)


def test_group_membership_is_set_from_either_side(stepwell):
    browser = newcomer(stepwell)
    user = browser.user
    group = new_group(stepwell, members=[user["id"]])
    path = f"/api/groups/{group['id']}/"
    assert "name" in stepwell.admin.expect(400, "POST", "/api/groups/", {"name": group["name"].upper()})["fields"]
    assert "999999" in stepwell.admin.expect(400, "PUT", path, {"members": [999_999]})["detail"]
    assert stepwell.admin.expect(200, "PUT", path, {"members": []})["members"] == []
    assert change(stepwell, user, groups=[group["id"]])["groups"] == [{"id": group["id"], "name": group["name"]}]
    stepwell.admin.expect(204, "DELETE", path)
    assert browser.user["groups"] == []
    actions = [entry["action"].removeprefix("group.") for entry in audited(stepwell, group["name"])]
    assert actions == ["created", "joined", "left", "joined", "deleted"]


def test_a_token_is_stored_hashed_and_only_its_owner_or_an_admin_revokes_it(single):
    owner = newcomer(single)
    script = owner.token_client()
    (token,) = script.read("/api/tokens/")
    assert (token["ending"], token["last_used_at"] is None) == (script.token[-4:], False)
    assert not any(script.token.encode() in file.read_bytes() for file in (single.folder / "data").glob("*.sqlite3*"))
    assert token not in single.designer.read("/api/tokens/?everyone=true")
    assert token in single.admin.read("/api/tokens/?everyone=true")
    single.designer.expect(404, "DELETE", f"/api/tokens/{token['id']}/")
    single.admin.expect(204, "DELETE", f"/api/tokens/{token['id']}/")
    script.expect(401, "GET", "/api/tokens/")
    assert [entry["action"] for entry in audited(single, token["id"])] == ["token.created", "token.revoked"]


def test_a_token_expires_and_cannot_make_one_that_outlives_it(single):
    owner = newcomer(single)

    def in_seconds(seconds):
        return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()

    owner.expect(400, "POST", "/api/tokens/", {"name": "late", "expires_at": in_seconds(-1)})
    script = owner.token_client(expires_at=in_seconds(600))
    for expires_at in (None, in_seconds(601)):
        assert (
            "outlives" in script.expect(400, "POST", "/api/tokens/", {"name": "x", "expires_at": expires_at})["detail"]
        )
    single.python(f"""
from designer.accounts.models import Token
Token.objects.filter(user={owner.user["id"]}).update(expires_at={in_seconds(-1)!r})""")
    script.expect(401, "GET", "/api/tokens/")


def test_the_audit_log_filters_and_takes_search_text_literally(stepwell):
    browser = newcomer(stepwell)
    browser.token_client(name="100% <b>mine</b>")
    own = f"/api/audit/?user={browser.user['id']}"

    def actions(query):
        return [entry["action"] for entry in stepwell.admin.read(own + query)["results"]]

    assert actions("") == ["token.created", "user.created"]
    assert actions("&action=token") == actions("&search=%25") == ["token.created"]
    assert actions("&until=2000-01-01T00:00Z") == []


_QUERIES_TO_JOIN_AND_LEAVE = """
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from designer.accounts import people
from designer.accounts.models import User
result = []
with transaction.atomic():
    for count in (2, 20):
        members = [User.objects.create(username=f"{count}-{n}", role="reviewer") for n in range(count)]
        with CaptureQueriesContext(connection) as queries:
            people.set_members(people.create_group(f"Of {count}", members, None).pk, [], None)
        result.append(len(queries))
    transaction.set_rollback(True)
"""


def test_many_people_join_and_leave_a_group_in_as_many_queries_as_few(single):
    few, many = single.python(_QUERIES_TO_JOIN_AND_LEAVE)
    assert few == many
