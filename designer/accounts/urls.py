from django.urls import path

from designer.accounts import views

urlpatterns = [
    path("api/session/", views.SessionView.as_view()),
    path("api/invitations/", views.InvitationsView.as_view()),
    path("api/invitations/check/", views.InvitationCheckView.as_view()),
    path("api/invitations/accept/", views.JoinView.as_view()),
    path("api/users/", views.UsersView.as_view()),
]
