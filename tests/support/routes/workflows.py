from tests.support.routes.roles import DESIGNERS, OBSERVERS

ROUTES = {
    "GET api/node-kinds/": OBSERVERS,
    "GET api/workflows/": OBSERVERS,
    "POST api/workflows/": DESIGNERS,
    "GET api/workflows/<uuid:pk>/": OBSERVERS,
    "PUT api/workflows/<uuid:pk>/draft/": DESIGNERS,
    "POST api/workflows/<uuid:pk>/publish/": DESIGNERS,
    "GET api/versions/<uuid:pk>/": OBSERVERS,
}
