from django.urls import path

from designer.reviews.views import actions, lists

urlpatterns = [
    path("api/reviews/", lists.ReviewsView.as_view()),
    path("api/reviews/table/", lists.ReviewTableView.as_view()),
    path("api/reviews/count/", lists.ReviewCountView.as_view()),
    path("api/reviews/workflows/", lists.ReviewedWorkflowsView.as_view()),
    path("api/reviews/assignees/", lists.AssigneesView.as_view()),
    path("api/reviews/export/", lists.ExportView.as_view()),
    path("api/reviews/decisions/", actions.BulkDecisionsView.as_view()),
    path("api/reviews/<uuid:pk>/", actions.ReviewView.as_view()),
    path("api/reviews/<uuid:pk>/revisions/<int:revision>/", actions.RevisionView.as_view()),
    path("api/reviews/<uuid:pk>/decisions/", actions.DecisionsView.as_view()),
    path("api/reviews/<uuid:pk>/claim/", actions.ClaimView.as_view()),
    path("api/reviews/<uuid:pk>/assignment/", actions.AssignmentView.as_view()),
    path("api/reviews/<uuid:pk>/comments/", actions.CommentsView.as_view()),
    path("api/reviews/<uuid:pk>/seen/", actions.SightingsView.as_view()),
]
