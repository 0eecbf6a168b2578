"""The audit log: who changed what. Write to it inside the transaction that makes the change."""

from collections.abc import Iterable

from designer.accounts.models import AuditEntry, User
from designer.common.database import write_transaction
from designer.common.jsontext import storable_text
from designer.common.statements import insert_rows


def record(user: User | None, action: str, subject_id: object, summary: str) -> None:
    """`action` is like "workflow.published"; `summary` is a sentence for people and must hold no secret."""
    record_all(user, action, [(subject_id, summary)])


def record_all(user: User | None, action: str, subjects: Iterable[tuple[object, str]]) -> None:
    """One entry for each subject id and summary, in one statement."""
    entries = [
        AuditEntry(user=user, action=action, subject_id=str(subject_id), summary=storable_text(summary, 500))
        for subject_id, summary in subjects
    ]
    with write_transaction():
        insert_rows(entries)
