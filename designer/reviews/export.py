"""Reviews and their histories as tables. Each is a header and then its lines."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import F, QuerySet

from designer.accounts.models import User
from designer.common.jsontext import Json
from designer.common.links import absolute_url
from designer.reviews import history
from designer.reviews.models import Review

_PAGE = 200
_MAX_SPREAD_COLUMNS = 200

Line = list[Json]


def _pages(reviews: QuerySet[Review]) -> Iterator[QuerySet[Review]]:
    """No cursor stays open between pages, since a download may be slow."""
    ids = list(reviews.order_by("created_at").values_list("pk", flat=True))
    for start in range(0, len(ids), _PAGE):
        yield Review.objects.filter(pk__in=ids[start : start + _PAGE]).order_by("created_at")


def _whole(reviews: QuerySet[Review]) -> Iterator[Review]:
    for page in _pages(reviews):
        named = page.annotate(workflow_name=F("workflow__name")).select_related("decided_by")
        yield from history.with_history(named.defer("instructions", "search_text"))


def _time(moment: datetime | None) -> str | None:
    return None if moment is None else moment.strftime("%Y-%m-%d %H:%M:%S")


def _username(user: User | None) -> str | None:
    return None if user is None else user.username


def _spread(data: Json, facts: dict[str, Json], answers: dict[str, Json]) -> dict[str, Json]:
    """A column for each field. Data that is not an object has one column."""
    cells = {f"data.{name}": value for name, value in data.items()} if isinstance(data, dict) else {"data": data}
    cells |= {f"fact.{name}": value for name, value in facts.items()}
    return cells | {f"answer.{name}": value for name, value in answers.items()}


def review_table(reviews: QuerySet[Review]) -> Iterator[Line]:
    columns: dict[str, None] = {}
    for page in _pages(reviews):
        for values in page.values_list("data", "facts", "answers"):
            columns |= dict.fromkeys(_spread(*values))
    spread = list(columns)[:_MAX_SPREAD_COLUMNS]
    yield [
        *("workflow", "question", "status", "outcome", "decided_by", "agreed_by", "comment", "priority"),
        *("asked_at_utc", "due_at_utc", "closed_at_utc", *spread, "other_fields", "edits", "url"),
    ]
    for review in _whole(reviews):
        decisions = review.decisions.all()
        agreeing = [each for each in decisions if each.counts and each.outcome == review.outcome]
        edits = [] if history.has_lapsed_edits(review) else [change for each in decisions for change in each.changes]
        cells = _spread(history.standing_data(review), review.facts, history.standing_answers(review))
        yield [
            *(review.workflow_name, review.title, review.status, review.outcome),  # type: ignore[attr-defined]
            _username(review.decided_by),
            ", ".join(each.user.username for each in agreeing),
            "\n".join(each.comment for each in agreeing if each.comment),
            review.priority,
            *map(_time, (review.created_at, review.due_at, review.closed_at)),
            *[cells.pop(name, None) for name in spread],
            cells or None,
            edits or None,
            absolute_url(f"/inbox/{review.pk}"),
        ]


def history_table(reviews: QuerySet[Review]) -> Iterator[Line]:
    yield ["workflow", "question", "at_utc", "by", "action", "outcome", "text", "revision", "edits", "answers", "url"]
    for review in _whole(reviews):
        for entry in [history.Entry(review.created_at, None, "asked", ""), *history.entries(review)]:
            decision = entry.decision
            yield [
                *(review.workflow_name, review.title),  # type: ignore[attr-defined]
                *(_time(entry.at), _username(entry.user), entry.action, decision and decision.outcome),
                *(entry.text, entry.revision),
                *((decision.changes or None, decision.answers or None) if decision else (None, None)),
                absolute_url(f"/inbox/{review.pk}"),
            ]
