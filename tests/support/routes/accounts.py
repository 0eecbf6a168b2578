from tests.support.routes.roles import ADMINS, ANYONE, SIGNED_IN

ROUTES = {
    "GET api/session/": ANYONE,
    "POST api/session/": ANYONE,
    "DELETE api/session/": SIGNED_IN,
    "POST api/invitations/": ADMINS,
    "POST api/invitations/check/": ANYONE,
    "POST api/invitations/accept/": ANYONE,
    "GET api/users/": ADMINS,
}
