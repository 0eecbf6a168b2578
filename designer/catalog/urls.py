from django.urls import path

from designer.catalog import views

urlpatterns = [
    path("api/templates/", views.TemplatesView.as_view()),
]
