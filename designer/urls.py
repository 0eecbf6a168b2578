from django.urls import include, path, re_path

from designer.server import reference, views

# Paths are tried in order, so the busiest parts come first.
_PARTS = (
    *("runs", "reviews", "triggers", "workflows", "trials"),
    *("accounts", "connections", "notices", "catalog", "dashboard"),
)

urlpatterns = [
    *(path("", include(f"designer.{part}.urls")) for part in _PARTS),
    path("api/schema/", views.SchemaView.as_view()),
    path("api/docs/", reference.page),
    path("api/docs/<str:name>", reference.asset),
    path("healthz", views.health),
    re_path(r"^(?!api/|ws/|static/)", views.app_page),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
