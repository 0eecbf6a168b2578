from django.urls import path

from designer.runs import inspecting, views

urlpatterns = [
    path("api/workflows/<uuid:pk>/runs/", views.WorkflowRunsView.as_view()),
    path("api/runs/", views.RunsView.as_view()),
    path("api/runs/<uuid:pk>/", views.RunView.as_view()),
    path("api/runs/<uuid:pk>/outline/", inspecting.OutlineView.as_view()),
    path("api/runs/<uuid:pk>/children/", inspecting.ChildrenView.as_view()),
    path("api/runs/<uuid:pk>/cancel/", views.CancelView.as_view()),
    path("api/runs/<uuid:pk>/retry/", views.RetryView.as_view()),
    path("api/runs/<uuid:pk>/events/", views.EventsView.as_view()),
    path("api/runs/<uuid:pk>/events/<int:seq>/", views.EventView.as_view()),
]
