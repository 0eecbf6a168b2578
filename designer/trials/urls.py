from django.urls import path

from designer.trials import views

urlpatterns = [
    path("api/workflows/<uuid:pk>/nodes/<str:node>/samples/", views.SamplesView.as_view()),
    path("api/workflows/<uuid:pk>/nodes/<str:node>/completions/", views.CompletionsView.as_view()),
    path("api/workflows/<uuid:pk>/nodes/<str:node>/preview/", views.PreviewView.as_view()),
    path("api/workflows/<uuid:pk>/nodes/<str:node>/runs/", views.NodeRunsView.as_view()),
]
