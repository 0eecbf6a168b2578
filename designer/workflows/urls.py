from django.urls import path

from designer.workflows import views

urlpatterns = [
    path("api/node-kinds/", views.NodeKindsView.as_view()),
    path("api/workflows/", views.WorkflowsView.as_view()),
    path("api/workflows/<uuid:pk>/", views.WorkflowView.as_view()),
    path("api/workflows/<uuid:pk>/draft/", views.DraftView.as_view()),
    path("api/workflows/<uuid:pk>/publish/", views.PublishView.as_view()),
    path("api/workflows/<uuid:pk>/archived/", views.ArchivedView.as_view()),
    path("api/workflows/<uuid:pk>/export/", views.ExportView.as_view()),
    path("api/workflows/<uuid:pk>/comparison/", views.ComparisonView.as_view()),
    path("api/workflows/<uuid:pk>/versions/", views.VersionsView.as_view()),
    path("api/workflows/import/", views.ImportView.as_view()),
    path("api/workflows/renaming/", views.RenamingView.as_view()),
    path("api/versions/<uuid:pk>/", views.VersionView.as_view()),
]
