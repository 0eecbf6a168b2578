from django.urls import path

from designer.workflows import views

urlpatterns = [
    path("node-kinds/", views.NodeKindsView.as_view()),
    path("workflows/", views.WorkflowsView.as_view()),
    path("workflows/<uuid:pk>/", views.WorkflowView.as_view()),
    path("workflows/<uuid:pk>/draft/", views.DraftView.as_view()),
    path("workflows/<uuid:pk>/publish/", views.PublishView.as_view()),
    path("versions/<uuid:pk>/", views.VersionView.as_view()),
]
