from django.urls import path

from designer.runs import views

urlpatterns = [
    path("workflows/<uuid:pk>/runs/", views.WorkflowRunsView.as_view()),
    path("runs/", views.RunsView.as_view()),
    path("runs/<uuid:pk>/", views.RunView.as_view()),
    path("runs/<uuid:pk>/cancel/", views.CancelView.as_view()),
    path("runs/<uuid:pk>/retry/", views.RetryView.as_view()),
    path("runs/<uuid:pk>/events/", views.EventsView.as_view()),
    path("runs/<uuid:pk>/events/<int:seq>/", views.EventView.as_view()),
]
