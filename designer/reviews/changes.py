"""Leave a trace of a change to a review: in its history, and on open pages."""

from designer.accounts.models import User
from designer.common import live
from designer.common.database import after_commit
from designer.common.jsontext import storable_text
from designer.reviews.models import Action, Activity, Review

MAX_COMMENT_LENGTH = 10_000


def announce_reviews() -> None:
    after_commit(lambda: live.announce_change("reviews"))


def note(review: Review, user: User | None, action: Action, text: str = "") -> None:
    Activity.objects.create(review=review, user=user, action=action, text=storable_text(text, MAX_COMMENT_LENGTH))
    announce_reviews()
