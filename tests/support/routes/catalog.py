from tests.support.routes.roles import ANYONE, DESIGNERS

ROUTES = {"GET api/templates/": DESIGNERS, "POST api/callbacks/<str:token>/": ANYONE}
