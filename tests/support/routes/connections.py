from tests.support.routes.roles import DESIGNERS

ROUTES = {
    "GET api/connections/": DESIGNERS,
    "POST api/connections/": DESIGNERS,
    "GET api/connections/<uuid:pk>/": DESIGNERS,
    "PATCH api/connections/<uuid:pk>/": DESIGNERS,
    "DELETE api/connections/<uuid:pk>/": DESIGNERS,
    "POST api/connections/<uuid:pk>/test/": DESIGNERS,
    "GET api/connections/<uuid:pk>/tools/": DESIGNERS,
}
