"""Who may call each route and socket. The access test fails for one that is missing here."""

WHO = ["nobody", "viewer", "reviewer", "designer", "admin"]
ANYONE = set(WHO)
SIGNED_IN = ANYONE - {"nobody"}
OBSERVERS = {"viewer", "designer", "admin"}
REVIEWERS = {"reviewer", "designer", "admin"}
DESIGNERS = {"designer", "admin"}
ADMINS = {"admin"}

ROUTES = {
    # The server
    "GET ^(?!api/|ws/|static/)": ANYONE,
    "GET healthz": ANYONE,
    "GET api/schema/": SIGNED_IN,
    # Accounts
    "GET api/session/": ANYONE,
    "POST api/session/": ANYONE,
    "DELETE api/session/": SIGNED_IN,
    "POST api/invitations/": ADMINS,
    "POST api/invitations/check/": ANYONE,
    "POST api/invitations/accept/": ANYONE,
    "GET api/users/": ADMINS,
    # Workflows
    "GET api/node-kinds/": OBSERVERS,
    "GET api/workflows/": OBSERVERS,
    "POST api/workflows/": DESIGNERS,
    "GET api/workflows/<uuid:pk>/": OBSERVERS,
    "PUT api/workflows/<uuid:pk>/draft/": DESIGNERS,
    "POST api/workflows/<uuid:pk>/publish/": DESIGNERS,
    "GET api/versions/<uuid:pk>/": OBSERVERS,
    # Runs
    "POST api/workflows/<uuid:pk>/runs/": DESIGNERS,
    "GET api/runs/": OBSERVERS,
    "GET api/runs/<uuid:pk>/": OBSERVERS,
    "POST api/runs/<uuid:pk>/cancel/": DESIGNERS,
    "POST api/runs/<uuid:pk>/retry/": DESIGNERS,
    "GET api/runs/<uuid:pk>/events/": OBSERVERS,
    "GET api/runs/<uuid:pk>/events/<int:seq>/": OBSERVERS,
    # Reviews
    "GET api/reviews/": REVIEWERS,
    "GET api/reviews/count/": REVIEWERS,
    "GET api/reviews/<uuid:pk>/": REVIEWERS,
    "POST api/reviews/<uuid:pk>/decisions/": REVIEWERS,
    # The dashboard
    "GET api/dashboard/": OBSERVERS,
}

SOCKETS = {"ws/runs/<uuid:pk>/": OBSERVERS, "ws/changes/": SIGNED_IN}
