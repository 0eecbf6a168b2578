from tests.support.routes.roles import ANYONE

ROUTES = {"GET api/docs/": ANYONE, "GET api/docs/<str:name>": ANYONE}
