from tests.support.routes.roles import ADMINS

ROUTES = dict.fromkeys(
    [
        "GET api/notices/",
        "POST api/notices/channels/",
        "PUT api/notices/channels/<uuid:pk>/",
        "DELETE api/notices/channels/<uuid:pk>/",
        "GET api/notices/messages/",
        "POST api/notices/messages/",
        "POST api/notices/messages/<uuid:pk>/retry/",
    ],
    ADMINS,
)
