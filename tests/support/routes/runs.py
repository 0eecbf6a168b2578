from tests.support.routes.roles import DESIGNERS, OBSERVERS

ROUTES = {
    "POST api/workflows/<uuid:pk>/runs/": DESIGNERS,
    "GET api/runs/": OBSERVERS,
    "GET api/runs/<uuid:pk>/": OBSERVERS,
    "GET api/runs/<uuid:pk>/outline/": OBSERVERS,
    "GET api/runs/<uuid:pk>/children/": OBSERVERS,
    "POST api/runs/<uuid:pk>/cancel/": DESIGNERS,
    "POST api/runs/<uuid:pk>/retry/": DESIGNERS,
    "GET api/runs/<uuid:pk>/events/": OBSERVERS,
    "GET api/runs/<uuid:pk>/events/<int:seq>/": OBSERVERS,
}

SOCKETS = {"ws/runs/<uuid:pk>/": OBSERVERS}
