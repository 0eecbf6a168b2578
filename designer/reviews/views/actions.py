from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller, may
from designer.common.api import ErrorSerializer, represented, validated
from designer.common.errors import Forbidden, Refusal
from designer.reviews import handling, history, requests, serializers
from designer.reviews.assignments import visible_to
from designer.reviews.ballots import Ballot
from designer.reviews.decisions import decide, decide_many
from designer.reviews.standing import for_display
from designer.runs.holding import hold_reply, wait_seconds
from designer.runs.queries import run_json
from designer.runs.serializers import RunSerializer, WaitQuerySerializer

_DONE = {204: None, 403: ErrorSerializer, 409: ErrorSerializer}


class ReviewView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(responses=serializers.ReviewSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A review with its data, decisions and history."""
        user = caller(request)
        review = get_object_or_404(history.with_history(for_display(visible_to(user), user)), pk=pk)
        return Response(serializers.ReviewSerializer(review, context={"user": user}).data)


class RevisionView(APIView):
    access = {"GET": Access.REVIEW}

    @extend_schema(responses=serializers.ReviewRevisionSerializer)
    def get(self, request: Request, pk: UUID, revision: int) -> Response:
        """A review's data as it was at one revision."""
        review = get_object_or_404(visible_to(caller(request)), pk=pk, revision__gte=revision)
        return Response({"revision": revision, "data": history.data_at(review, revision)})


class DecisionReplySerializer(serializers.DecisionSerializer):
    run = RunSerializer(required=False, help_text="With `wait`: the run, once it has ended or waits again.")

    class Meta(serializers.DecisionSerializer.Meta):
        fields = [*serializers.DecisionSerializer.Meta.fields, "run"]


class DecisionsView(APIView):
    access = {"POST": Access.REVIEW}

    @extend_schema(
        parameters=[WaitQuerySerializer],
        request=requests.NewDecisionSerializer,
        responses={201: DecisionReplySerializer, **dict.fromkeys([400, 403, 409], ErrorSerializer)},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Decide a review or, if several people must agree, vote on it."""
        user, wait = caller(request), wait_seconds(request)
        if wait and not may(user, Access.OBSERVE):
            raise Forbidden("Your role may not read runs, so leave out `wait`. Nothing was decided.")
        decision = decide(pk, user, Ballot(**validated(requests.NewDecisionSerializer, request.data)))
        reply, run_id = represented(serializers.DecisionSerializer, decision), decision.review.run_id
        if wait:
            hold_reply(request, run_id, wait, lambda id: (201, {**reply, "run": run_json(id)}))
        return Response(reply, 201)


class BulkDecisionsView(APIView):
    access = {"POST": Access.REVIEW}

    @extend_schema(
        operation_id="reviews_decide_many",
        request=requests.BulkDecisionSerializer,
        responses=serializers.BulkResultsSerializer,
    )
    def post(self, request: Request) -> Response:
        """Give many reviews one outcome. Each is decided or refused by itself."""
        given = validated(requests.BulkDecisionSerializer, request.data)
        items = given.pop("reviews")
        ballots = {item["id"]: Ballot(**given, revision=item["revision"], in_bulk=True) for item in items}
        decided = decide_many(ballots, caller(request))
        refusals = {id: result for id, result in decided.items() if isinstance(result, Refusal)}
        results = [
            {"id": id, "status": refusals[id].status if id in refusals else 201, "detail": str(refusals.get(id, ""))}
            for id in ballots
        ]
        return Response({"results": results})


class ClaimView(APIView):
    access = {"POST": Access.REVIEW, "DELETE": Access.REVIEW}

    @extend_schema(request=requests.ClaimSerializer, responses=_DONE)
    def post(self, request: Request, pk: UUID) -> Response:
        """Claim a review, so that colleagues leave it to you."""
        handling.claim(pk, caller(request), **validated(requests.ClaimSerializer, request.data))
        return Response(status=204)

    @extend_schema(responses=_DONE)
    def delete(self, request: Request, pk: UUID) -> Response:
        """Release a claim."""
        handling.release(pk, caller(request))
        return Response(status=204)


class AssignmentView(APIView):
    access = {"PUT": Access.REVIEW}

    @extend_schema(request=requests.ReassignmentSerializer, responses=_DONE)
    def put(self, request: Request, pk: UUID) -> Response:
        """Give a review to other people and groups, by name."""
        handling.reassign(pk, caller(request), **validated(requests.ReassignmentSerializer, request.data))
        return Response(status=204)


class CommentsView(APIView):
    access = {"POST": Access.REVIEW}

    @extend_schema(request=requests.NewCommentSerializer, responses={204: None})
    def post(self, request: Request, pk: UUID) -> Response:
        """Comment without deciding."""
        handling.comment(pk, caller(request), **validated(requests.NewCommentSerializer, request.data))
        return Response(status=204)


class SightingsView(APIView):
    access = {"POST": Access.REVIEW}

    @extend_schema(request=requests.SightingSerializer, responses={204: None})
    def post(self, request: Request, pk: UUID) -> Response:
        """Note in the history that you have seen a revision. Reading alone never writes."""
        handling.mark_seen(pk, caller(request), **validated(requests.SightingSerializer, request.data))
        return Response(status=204)
