from django.urls import include, path, re_path

from designer.server import views

urlpatterns = [
    path("api/", include("designer.accounts.urls")),
    path("api/", include("designer.workflows.urls")),
    path("api/", include("designer.runs.urls")),
    path("api/", include("designer.reviews.urls")),
    path("api/", include("designer.dashboard.urls")),
    path("api/schema/", views.SchemaView.as_view()),
    path("healthz", views.health),
    re_path(r"^(?!api/|ws/|static/)", views.app_page),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
