"""Check one person's answer to a review, and work out what follows from it. Nothing here writes."""

from dataclasses import dataclass, field

from designer.accounts.models import User
from designer.common.errors import Conflict, InvalidFields
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField, convert_fields
from designer.reviews.edits import Change, apply_edits, same
from designer.reviews.models import Decision, Review
from designer.reviews.standing import refuse, why_not_decidable


@dataclass(frozen=True)
class Ballot:
    outcome: str
    data: Json = None
    answers: dict[str, Json] = field(default_factory=dict)
    comment: str = ""
    revision: int | None = None
    in_bulk: bool = False


@dataclass(frozen=True)
class Verdict:
    review: Review
    decision: Decision
    revised: dict[str, Json]  # the review's columns that the answer changes
    withdrawn: list[Decision]  # the votes that stop counting
    votes: list[Decision]  # those that count now, ending with this one
    closes: bool


def _answers(review: Review, given: dict[str, Json], are_required: bool) -> dict[str, Json]:
    """What earlier voters filled in stands, unless this person changes it."""
    asked = [DeclaredField.model_validate(each) for each in review.fields]
    names = [each.name for each in asked]
    try:
        if unknown := [name for name in given if name not in names]:
            raise InvalidFields({unknown[0][:100]: f"The review asks for: {', '.join(names) or 'no extra fields'}."})
        if not are_required:
            asked = [each.model_copy(update={"required": False}) for each in asked]
        answers: dict[str, Json] = convert_fields(asked, review.answers | given)
    except InvalidFields as error:
        raise InvalidFields({f"answers.{name}": fault for name, fault in error.extra["fields"].items()}) from error
    return {name: None if answers[name] == "" else answers[name] for name in names}


def _checked(review: Review, ballot: Ballot, outcome: dict[str, Json]) -> tuple[Json, list[Change], dict[str, Json]]:
    """Finds every fault at once, so that a person corrects their form once."""
    faults: dict[str, str] = {}
    if outcome["needs_comment"] and not ballot.comment.strip():
        faults["comment"] = f"Say why: “{review.label_of(ballot.outcome)}” needs a comment."
    try:
        data, changes = (None, []) if ballot.data is None else apply_edits(review.data, ballot.data, review.editable)
    except InvalidFields as error:
        faults |= error.extra["fields"]
    try:
        answers = _answers(review, ballot.answers, outcome["needs_fields"])
    except InvalidFields as error:
        faults |= error.extra["fields"]
    if faults:
        raise InvalidFields(faults)
    return data, changes, answers


def judge(review: Review, votes: list[Decision], user: User, ballot: Ballot) -> Verdict:
    """`votes` are those that count so far."""
    refuse(why_not_decidable(review, user))
    if ballot.in_bulk and not review.allows_bulk:
        raise Conflict("This review must be opened and decided by itself.", status=review.status)
    if ballot.revision is not None and ballot.revision != review.revision:
        message = f"The review's data is at revision {review.revision}, not {ballot.revision}. Look at it again."
        raise Conflict(message, status=review.status, revision=review.revision)
    outcomes = {outcome["name"]: outcome for outcome in review.outcomes}
    if ballot.outcome not in outcomes:
        raise InvalidFields({"outcome": f"{ballot.outcome!r} is not one of: {', '.join(outcomes)}."})
    data, changes, answers = _checked(review, ballot, outcomes[ballot.outcome])

    revised: dict[str, Json] = {"data": data, "is_edited": True} if changes else {}
    if not all(same(review.answers.get(name), answer) for name, answer in answers.items()):
        revised["answers"] = answers
    withdrawn = [vote for vote in votes if revised or vote.user_id == user.pk]
    if not revised and any(vote.outcome == ballot.outcome for vote in withdrawn):
        message = f"You have already chosen “{review.label_of(ballot.outcome)}”. Someone else must agree."
        raise Conflict(message, status=review.status)
    decision = Decision(
        review=review,
        user=user,
        revision=review.revision,
        outcome=ballot.outcome,
        in_bulk=ballot.in_bulk,
        comment=ballot.comment,
        answers=answers,
        changes=changes,
    )
    votes = [*(vote for vote in votes if vote not in withdrawn), decision]
    agreeing = sum(vote.outcome == ballot.outcome for vote in votes)
    closes = outcomes[ballot.outcome]["veto"] or agreeing >= review.quorum
    return Verdict(review, decision, revised, withdrawn, votes, closes)
