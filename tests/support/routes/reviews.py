from tests.support.routes.roles import REVIEWERS

ROUTES = dict.fromkeys(
    [
        "GET api/reviews/",
        "GET api/reviews/table/",
        "GET api/reviews/count/",
        "GET api/reviews/workflows/",
        "GET api/reviews/assignees/",
        "GET api/reviews/export/",
        "POST api/reviews/decisions/",
        "GET api/reviews/<uuid:pk>/",
        "GET api/reviews/<uuid:pk>/revisions/<int:revision>/",
        "POST api/reviews/<uuid:pk>/decisions/",
        "POST api/reviews/<uuid:pk>/claim/",
        "DELETE api/reviews/<uuid:pk>/claim/",
        "PUT api/reviews/<uuid:pk>/assignment/",
        "POST api/reviews/<uuid:pk>/comments/",
        "POST api/reviews/<uuid:pk>/seen/",
    ],
    REVIEWERS,
)
