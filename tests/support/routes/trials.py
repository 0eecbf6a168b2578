from tests.support.routes.roles import DESIGNERS

ROUTES = {
    "GET api/workflows/<uuid:pk>/nodes/<str:node>/samples/": DESIGNERS,
    "GET api/workflows/<uuid:pk>/nodes/<str:node>/completions/": DESIGNERS,
    "POST api/workflows/<uuid:pk>/nodes/<str:node>/preview/": DESIGNERS,
    "POST api/workflows/<uuid:pk>/nodes/<str:node>/runs/": DESIGNERS,
}
