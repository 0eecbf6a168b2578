"""The audit log: who changed what. Write to it inside the transaction that makes the change."""

from designer.accounts.models import AuditEntry, User
from designer.common.database import write_transaction
from designer.common.jsontext import storable_text


def record(user: User | None, action: str, subject_id: object, summary: str) -> None:
    """`action` is like "workflow.published"; `summary` is a sentence for people and must hold no secret."""
    with write_transaction():
        AuditEntry.objects.create(
            user=user, action=action, subject_id=str(subject_id), summary=storable_text(summary, 500)
        )
