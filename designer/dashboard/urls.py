from django.urls import path

from designer.dashboard import views

urlpatterns = [path("api/dashboard/", views.DashboardView.as_view())]
