from django.urls import path

from designer.dashboard import views

urlpatterns = [path("dashboard/", views.DashboardView.as_view())]
