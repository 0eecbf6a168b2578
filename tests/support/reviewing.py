"""People, groups and calls for the tests of reviews."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

from tests.support.documents import document, node

GROUPS = {"Accounts": ["clerk", "bookkeeper", "auditor"], "Managers": ["controller"], "Empty": []}


def user_id(client):
    return client.read("/api/session/")["user"]["id"]


def change_user(deployment, client, **changes):
    deployment.admin.expect(200, "PATCH", f"/api/users/{user_id(client)}/", changes)


def add_groups(deployment, groups):
    """New reviewers, each with an e-mail address, in new groups. Gives their clients."""
    clients = deployment.add_users({name: "reviewer" for members in groups.values() for name in members})
    for name, client in clients.items():
        change_user(deployment, client, email=f"{name}@example.com")
    for name, members in groups.items():
        ids = [user_id(clients[member]) for member in members]
        deployment.admin.expect(201, "POST", "/api/groups/", {"name": name, "members": ids})
    return SimpleNamespace(**clients)


@cache
def staff(deployment):
    return add_groups(deployment, GROUPS)


def reporting(**config):
    """A review whose every port leads to an output of what was sent on, and the decision."""
    outcomes = [
        each if isinstance(each, str) else each["name"] for each in config.get("outcomes", ["approve", "reject"])
    ]
    paths = "; ".join(["start > check", *(f"check:{port} > done" for port in [*outcomes, "timeout"])])
    done = node("output", value={"value": "{{ input }}", "decision": "{{ nodes.check.decision }}"})
    return document(paths, check=node("review", **config), done=done)


def ask(deployment, data=None, **config):
    """Start a run of `reporting`. Gives it and its review."""
    run = deployment.designer.run(reporting(**config), data)
    (review,) = deployment.designer.read(f"/api/reviews/?run={run['id']}")["results"]
    return run, review


def path_of(review, action=""):
    return f"/api/reviews/{review['id']}/{action}{'/' if action else ''}"


def actions(client, review):
    history = client.read(path_of(review))["history"]
    return [(entry["user"] and entry["user"]["username"], entry["action"]) for entry in history]


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def posting(client, review, outcome, **more):
    return lambda: client.post(path_of(review, "decisions"), json={"outcome": outcome, **more})


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
