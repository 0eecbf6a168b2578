from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import ErrorSerializer, validated
from designer.reviews import serializers
from designer.reviews.decisions import decide, reviews_for
from designer.reviews.models import Review, ReviewStatus


def _visible(request: Request) -> QuerySet[Review]:
    return reviews_for(caller(request)).select_related("workflow", "decided_by").defer("workflow__document")


@extend_schema(parameters=[serializers.ReviewsQuerySerializer])
class ReviewsView(ListAPIView[Review]):
    """The reviews that you may see, the newest first."""

    access = {"GET": Access.REVIEW}
    serializer_class = serializers.ReviewSummarySerializer

    def get_queryset(self) -> QuerySet[Review]:
        wanted = validated(serializers.ReviewsQuerySerializer, self.request.query_params)
        reviews = _visible(self.request).defer("data", "instructions")
        if wanted.get("status") == "closed":
            del wanted["status"]
            reviews = reviews.exclude(status=ReviewStatus.OPEN)
        return reviews.filter(**wanted)


class ReviewCountView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(responses=serializers.ReviewCountSerializer)
    def get(self, request: Request) -> Response:
        """How many reviews are waiting for you."""
        return Response({"open": reviews_for(caller(request)).filter(status=ReviewStatus.OPEN).count()})


class ReviewView(RetrieveAPIView[Review]):
    """A review with its data and decisions."""

    access = {"GET": Access.REVIEW}
    serializer_class = serializers.ReviewSerializer

    def get_queryset(self) -> QuerySet[Review]:
        return _visible(self.request).prefetch_related("decisions__user")


class DecisionsView(APIView):
    access = {"POST": Access.REVIEW}

    @extend_schema(
        request=serializers.NewDecisionSerializer,
        responses={201: serializers.DecisionSerializer, 400: ErrorSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Decide a review."""
        decision = decide(pk, caller(request), **validated(serializers.NewDecisionSerializer, request.data))
        return Response(serializers.DecisionSerializer(decision).data, 201)
