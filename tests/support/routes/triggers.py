from tests.support.routes.roles import DESIGNERS, OBSERVERS

ROUTES = {
    "GET api/workflows/<uuid:pk>/triggers/pause/": OBSERVERS,
    "PUT api/workflows/<uuid:pk>/triggers/pause/": DESIGNERS,
}
