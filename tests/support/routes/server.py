from tests.support.routes.roles import ANYONE, SIGNED_IN

ROUTES = {
    "GET ^(?!api/|ws/|static/)": ANYONE,
    "GET healthz": ANYONE,
    "GET api/schema/": SIGNED_IN,
}

SOCKETS = {"ws/changes/": SIGNED_IN}
