from django.urls import path

from designer.triggers.views import pausing

urlpatterns = [
    path("api/workflows/<uuid:pk>/triggers/pause/", pausing.PauseView.as_view()),
]
