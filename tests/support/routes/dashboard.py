from tests.support.routes.roles import OBSERVERS

ROUTES = {
    "GET api/dashboard/": OBSERVERS,
}
