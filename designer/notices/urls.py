from django.urls import path

from designer.notices import views

urlpatterns = [
    path("api/notices/", views.SetupView.as_view()),
    path("api/notices/channels/", views.ChannelsView.as_view()),
    path("api/notices/channels/<uuid:pk>/", views.ChannelView.as_view()),
    path("api/notices/messages/", views.MessagesView.as_view()),
    path("api/notices/messages/<uuid:pk>/retry/", views.ResendView.as_view()),
]
