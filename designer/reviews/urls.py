from django.urls import path

from designer.reviews import views

urlpatterns = [
    path("api/reviews/", views.ReviewsView.as_view()),
    path("api/reviews/count/", views.ReviewCountView.as_view()),
    path("api/reviews/<uuid:pk>/", views.ReviewView.as_view()),
    path("api/reviews/<uuid:pk>/decisions/", views.DecisionsView.as_view()),
]
