from django.urls import path

from designer.dashboard import views

urlpatterns = [
    path("api/dashboard/", views.DashboardView.as_view()),
    path("api/dashboard/health/", views.HealthView.as_view()),
    path("api/dashboard/bulk/", views.BulkView.as_view()),
    path("api/dashboard/workflows/<uuid:pk>/", views.WorkflowControlsView.as_view()),
    path("metrics", views.metrics),
]
