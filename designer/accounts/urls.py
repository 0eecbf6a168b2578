from django.urls import path

from designer.accounts import views

urlpatterns = [
    path("session/", views.SessionView.as_view()),
    path("invitations/", views.InvitationsView.as_view()),
    path("invitations/check/", views.InvitationCheckView.as_view()),
    path("invitations/accept/", views.JoinView.as_view()),
    path("users/", views.UsersView.as_view()),
]
