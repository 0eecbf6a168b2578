from tests.support.routes.roles import DESIGNERS

ROUTES = {"GET api/templates/": DESIGNERS}
