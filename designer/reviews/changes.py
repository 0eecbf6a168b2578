"""Leave a trace of a change to a review: in its history, and on open pages."""

from collections.abc import Iterable
from uuid import UUID

from designer.accounts.models import User
from designer.common import live
from designer.common.database import after_commit
from designer.common.jsontext import storable_text
from designer.common.statements import insert_rows
from designer.reviews.models import Action, Activity, Review

MAX_COMMENT_LENGTH = 10_000


def announce_reviews() -> None:
    after_commit(lambda: live.announce_change("reviews"))


def note(review: Review, user: User | None, action: Action, text: str = "") -> None:
    note_all([review.pk], user, action, text)


def note_all(review_ids: Iterable[UUID], user: User | None, action: Action, text: str) -> None:
    shared = {"user_id": user and user.pk, "action": action, "text": storable_text(text, MAX_COMMENT_LENGTH)}
    insert_rows([Activity(review_id=id, **shared) for id in review_ids])
    announce_reviews()
