from django.urls import path

from designer.accounts.views import audit, invitations, passwords, people, sessions, tokens

urlpatterns = [
    path("api/session/", sessions.SessionView.as_view()),
    path("api/session/options/", sessions.SignInOptionsView.as_view()),
    path("api/session/oidc/", sessions.SingleSignOnView.as_view()),
    path("api/session/oidc/callback/", sessions.SingleSignOnCallbackView.as_view()),
    path("api/account/", people.AccountView.as_view()),
    path("api/account/password/", passwords.PasswordView.as_view()),
    path("api/password-resets/", passwords.ForgottenPasswordView.as_view()),
    path("api/password-resets/check/", passwords.ResetCheckView.as_view()),
    path("api/password-resets/accept/", passwords.ResetView.as_view()),
    path("api/invitations/", invitations.InvitationsView.as_view()),
    path("api/invitations/<int:pk>/", invitations.InvitationView.as_view()),
    path("api/invitations/check/", invitations.InvitationCheckView.as_view()),
    path("api/invitations/accept/", invitations.JoinView.as_view()),
    path("api/users/", people.UsersView.as_view()),
    path("api/users/<int:pk>/", people.UserView.as_view()),
    path("api/users/<int:pk>/reset-link/", passwords.ResetLinkView.as_view()),
    path("api/groups/", people.GroupsView.as_view()),
    path("api/groups/<int:pk>/", people.GroupView.as_view()),
    path("api/tokens/", tokens.TokensView.as_view()),
    path("api/tokens/<uuid:pk>/", tokens.TokenView.as_view()),
    path("api/audit/", audit.AuditView.as_view()),
]
