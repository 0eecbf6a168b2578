from typing import Any

from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet, TextField, prefetch_related_objects
from django.db.models.functions import Left
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.accounts.reviewers import reviewers
from designer.common import jsontext
from designer.common.api import validated
from designer.common.csvfile import csv_response
from designer.reviews import export, history, listing, requests, serializers
from designer.reviews.models import Review
from designer.reviews.standing import for_display

_MAX_ROW_LENGTH = 20_000  # of a review's data, in the table
_MAX_SUGGESTIONS = 50


@extend_schema(parameters=[requests.ReviewsQuerySerializer])
class ReviewsView(ListAPIView[Review]):
    """The reviews that you may see; the newest first, unless you choose an order."""

    access = {"GET": Access.REVIEW}
    serializer_class = serializers.ReviewSummarySerializer
    unread: tuple[str, ...] = ("data", "facts", "instructions", "search_text", "fields", "answers")

    def get_queryset(self) -> QuerySet[Review]:
        user, wanted = caller(self.request), validated(requests.ReviewsQuerySerializer, self.request.query_params)
        self.paginator.ordering = listing.order(wanted)  # type: ignore[union-attr]
        return for_display(listing.matching(user, wanted), user).defer(*self.unread)


class ReviewTableView(ReviewsView):
    """The same list with each review's data, for deciding in bulk."""

    serializer_class = serializers.ReviewRowSerializer
    unread = ("data", "facts", "instructions", "search_text")

    def get_queryset(self) -> QuerySet[Review]:
        starts = {f"{name}_start": Left(name, _MAX_ROW_LENGTH, output_field=TextField()) for name in ("data", "facts")}
        return super().get_queryset().annotate(**starts)

    def paginate_queryset(self, queryset: Any) -> Any:
        rows: Any = super().paginate_queryset(queryset)
        prefetch_related_objects([row for row in rows if history.has_lapsed_edits(row)], "decisions")
        for row in rows:
            row.shown_answers = history.standing_answers(row)
            row.is_too_large = len(row.data_start) + len(row.facts_start) >= _MAX_ROW_LENGTH
            if not row.is_too_large:
                row.data = jsontext.load(row.data_start)
                row.shown = {"data": history.standing_data(row), "facts": jsontext.load(row.facts_start)}
        return rows


class ReviewCountView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(responses=serializers.ReviewCountSerializer)
    def get(self, request: Request) -> Response:
        """How many reviews are waiting for you, are yours, and are your groups'. Counting stops at 10,000."""
        return Response(listing.counts(caller(request)))


class ReviewedWorkflowsView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(responses=serializers.ReviewedWorkflowSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The workflows in which you can see a review."""
        workflows = listing.workflows_with_reviews(caller(request))
        return Response(serializers.ReviewedWorkflowSerializer(workflows, many=True).data)


class AssigneesView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(parameters=[requests.AssigneesQuerySerializer], responses=serializers.AssigneesSerializer)
    def get(self, request: Request) -> Response:
        """The first 50 people and groups that a review can be given to."""
        search = validated(requests.AssigneesQuerySerializer, request.query_params)["search"]
        people = reviewers().filter(Q(username__icontains=search) | Q(name__icontains=search)).order_by("username")
        groups = Group.objects.filter(name__icontains=search).order_by("name")
        found = {"people": people[:_MAX_SUGGESTIONS], "groups": groups[:_MAX_SUGGESTIONS]}
        return Response(serializers.AssigneesSerializer(found).data)


class ExportView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(parameters=[requests.ReviewExportQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponseBase:
        """The matching reviews as CSV, the oldest first: a line for each, or for each entry of their histories."""
        wanted = validated(requests.ReviewExportQuerySerializer, request.query_params)
        table = export.history_table if wanted["rows"] == "history" else export.review_table
        name = "review-history.csv" if wanted["rows"] == "history" else "reviews.csv"
        return csv_response(name, table(listing.matching(caller(request), wanted)))
