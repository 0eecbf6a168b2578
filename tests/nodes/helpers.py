from uuid import uuid4

from tests.support.processes import eventually


def connect(deployment, kind, secret="", **config):
    body = {"name": f"{kind} {uuid4().hex[:8]}", "kind": kind, "config": config, "secret": secret}
    return deployment.admin.expect(201, "POST", "/api/connections/", body)["id"]


def connect_model(deployment, model, secret=""):
    return connect(deployment, "model", secret, url=model.url, model="small")


def probe(deployment, connection):
    return deployment.designer.expect(200, "POST", f"/api/connections/{connection}/test/")


def problems(deployment, document):
    return deployment.designer.expect(201, "POST", "/api/workflows/", {"document": document})["problems"]


def logs(deployment, run):
    return [event["data"] for event in deployment.designer.events(run, "log")]


def open_reviews(deployment, run, count=1):
    return eventually(lambda: len(found := deployment.reviewer.reviews(run)) == count and found)


def whole(deployment, review):
    return deployment.reviewer.read(f"/api/reviews/{review['id']}/")


def template(deployment, name, **connections):
    """A template's document, with a connection for each kind of node that is named."""
    document = next(each for each in deployment.designer.read("/api/templates/") if each["name"] == name)["document"]
    for node in document["nodes"]:
        if node["kind"] in connections:
            node["config"]["connection"] = connections[node["kind"]]
    return document


def configure(document, id, **config):
    next(node for node in document["nodes"] if node["id"] == id)["config"].update(config)
