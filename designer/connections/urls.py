from django.urls import path

from designer.connections import views

urlpatterns = [
    path("api/connections/", views.ConnectionsView.as_view()),
    path("api/connections/<uuid:pk>/", views.ConnectionView.as_view()),
    path("api/connections/<uuid:pk>/test/", views.ProbeView.as_view()),
    path("api/connections/<uuid:pk>/tools/", views.McpToolsView.as_view()),
]
