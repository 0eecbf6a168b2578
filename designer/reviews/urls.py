from django.urls import path

from designer.reviews import views

urlpatterns = [
    path("reviews/", views.ReviewsView.as_view()),
    path("reviews/count/", views.ReviewCountView.as_view()),
    path("reviews/<uuid:pk>/", views.ReviewView.as_view()),
    path("reviews/<uuid:pk>/decisions/", views.DecisionsView.as_view()),
]
