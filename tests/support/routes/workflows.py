from tests.support.routes.roles import DESIGNERS, OBSERVERS

ROUTES = {
    "GET api/node-kinds/": OBSERVERS,
    "GET api/workflows/": OBSERVERS,
    "POST api/workflows/": DESIGNERS,
    "GET api/workflows/<uuid:pk>/": OBSERVERS,
    "PUT api/workflows/<uuid:pk>/draft/": DESIGNERS,
    "POST api/workflows/<uuid:pk>/publish/": DESIGNERS,
    "PUT api/workflows/<uuid:pk>/archived/": DESIGNERS,
    "GET api/workflows/<uuid:pk>/export/": OBSERVERS,
    "GET api/workflows/<uuid:pk>/comparison/": OBSERVERS,
    "GET api/workflows/<uuid:pk>/versions/": OBSERVERS,
    "POST api/workflows/import/": DESIGNERS,
    "POST api/workflows/renaming/": DESIGNERS,
    "GET api/versions/<uuid:pk>/": OBSERVERS,
}
