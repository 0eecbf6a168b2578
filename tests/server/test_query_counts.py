"""No list or export costs a query for each row. `query_counting.py` stores the rows."""

import re

import pytest

from tests.support.deployments import Deployment
from tests.support.routes import ROUTES

SIZES = [2, 8]  # within one page: events are read ten commits at a time, and exports some hundreds of rows

LISTS = [
    "/api/audit/",
    "/api/batches/",
    "/api/batches/{batch}/results/",
    "/api/batches/{batch}/rows/",
    "/api/connections/",
    "/api/dashboard/",
    "/api/dashboard/health/",
    "/api/groups/",
    "/api/invitations/",
    "/api/notices/",
    "/api/notices/messages/",
    "/api/reviews/",
    "/api/reviews/assignees/",
    "/api/reviews/export/",
    "/api/reviews/export/?rows=history",
    "/api/reviews/table/",
    "/api/reviews/workflows/",
    "/api/reviews/{review}/",
    "/api/runs/",
    "/api/runs/{run}/",
    "/api/runs/{run}/children/?visit=1",
    "/api/runs/{run}/events/",
    "/api/runs/{run}/outline/",
    "/api/tokens/?everyone=true",
    "/api/users/",
    "/api/workflows/",
    "/api/workflows/{draft}/comparison/",
    "/api/workflows/{workflow}/triggers/",
    "/api/workflows/{workflow}/versions/",
    "/metrics",
]

# Their replies do not grow with the number of rows stored.
NOT_LISTS = [
    "^(?!api/|ws/|static/)",
    "api/batches/<uuid:pk>/",
    "api/connections/<uuid:pk>/",
    "api/connections/<uuid:pk>/tools/",
    "api/cron-preview/",
    "api/dashboard/bulk/",
    "api/docs/",
    "api/docs/<str:name>",
    "api/forms/<str:secret>/",
    "api/forms/<str:secret>/runs/<uuid:pk>/",
    "api/hooks/<str:secret>/runs/<uuid:pk>/",
    "api/node-kinds/",
    "api/reviews/<uuid:pk>/revisions/<int:revision>/",
    "api/reviews/count/",
    "api/runs/<uuid:pk>/events/<int:seq>/",
    "api/schema/",
    "api/session/",
    "api/session/oidc/callback/",
    "api/session/options/",
    "api/templates/",
    "api/versions/<uuid:pk>/",
    "api/workflows/<uuid:pk>/",
    "api/workflows/<uuid:pk>/export/",
    "api/workflows/<uuid:pk>/nodes/<str:node>/completions/",
    "api/workflows/<uuid:pk>/nodes/<str:node>/samples/",
    "api/workflows/<uuid:pk>/triggers/pause/",
    "healthz",
]


def test_every_route_that_reads_is_counted_or_is_no_list():
    counted = {re.sub(r"{\w+}", "<uuid:pk>", path[1:].partition("?")[0]) for path in LISTS}
    readable = [route.removeprefix("GET ") for route in ROUTES if route.startswith("GET ")]
    assert sorted([*counted, *NOT_LISTS]) == sorted(readable)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("counts"), STEPWELL_METRICS_TOKEN="metrics")
    return deployment.python(f"from tests.server.query_counting import measure\nresult = measure({LISTS}, {SIZES})")


@pytest.mark.parametrize("path", LISTS)
def test_many_rows_take_as_many_queries_as_few(measured, path):
    few, many = (each[path] for each in measured)
    assert many["values"] > few["values"], "Add this list's rows to query_counting.py."
    assert many["queries"] == few["queries"]
