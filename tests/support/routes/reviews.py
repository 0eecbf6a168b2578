from tests.support.routes.roles import REVIEWERS

ROUTES = {
    "GET api/reviews/": REVIEWERS,
    "GET api/reviews/count/": REVIEWERS,
    "GET api/reviews/<uuid:pk>/": REVIEWERS,
    "POST api/reviews/<uuid:pk>/decisions/": REVIEWERS,
}
