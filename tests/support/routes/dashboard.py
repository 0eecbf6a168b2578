from tests.support.routes.roles import DESIGNERS, OBSERVERS

ROUTES = {
    "GET api/dashboard/": OBSERVERS,
    "GET api/dashboard/health/": OBSERVERS,
    "GET api/dashboard/bulk/": DESIGNERS,
    "POST api/dashboard/bulk/": DESIGNERS,
    "PATCH api/dashboard/workflows/<uuid:pk>/": DESIGNERS,
    "GET metrics": set(),  # no user's token opens it: it has its own
}
