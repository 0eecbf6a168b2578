"""What earlier executions of a function did: its finished calls, its questions and their answers."""

from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, Stored, entries_under

CALL, QUESTION = "call:", "question:"


class CallRecord(NamedTuple):
    """A finished call or, with no result, one that has recorded something inside itself."""

    parent: str
    branch: str
    setting: str
    result: Stored | None = None
    writes: Stored | None = None
    order: int = 0  # counts results and answers as the function is given them

    def to_entry(self, codec: Codec) -> Json:
        entry = {"parent": self.parent, "branch": self.branch, "order": self.order}
        if self.setting:
            entry["setting"] = self.setting
        if self.result is not None:
            entry["result"] = self.result.json(codec)
        if self.writes is not None:
            entry["writes"] = self.writes.json(codec)
        return entry


@dataclass(eq=False)
class Question:
    number: int
    request_id: str
    call: str  # the key of the call that asked
    spot: str  # the branch within that call, and the count of its earlier questions
    place: str  # the same from the top of the function, without any call's arguments
    fingerprint: str
    data: Stored
    answer: Stored | None = None
    is_open: bool = False
    order: int = 0  # 0 until the function has been given the answer
    sent: str = ""  # a digest of the answer as it came, if it had to be coerced

    def to_entry(self, codec: Codec) -> Json:
        entry = {**vars(self), "data": self.data.json(codec)}
        del entry["answer"]
        if not self.sent:
            del entry["sent"]
        return entry if self.answer is None else {**entry, "answer": self.answer.json(codec)}


class Journal:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.calls: dict[str, CallRecord] = {}
        self._inside: dict[str, set[str]] = {}
        for key, entry in entries_under(ledger.entries, CALL):
            result, writes = Stored.field(entry, "result"), Stored.field(entry, "writes")
            where = entry["parent"], entry["branch"], entry.get("setting", "")
            self._keep(key, CallRecord(*where, result, writes, entry["order"]))
        self.questions = [
            Question(**{**entry, "data": Stored.field(entry, "data"), "answer": Stored.field(entry, "answer")})
            for _, entry in entries_under(ledger.entries, QUESTION)
        ]
        self.questions.sort(key=lambda question: question.number)
        self.open = {question.request_id: question for question in self.questions if question.is_open}
        orders = [each.order for each in self.calls.values()] + [each.order for each in self.questions]
        self.next_order = count(max(orders, default=0) + 1).__next__

    def _keep(self, key: str, record: CallRecord) -> None:
        self.calls[key] = record
        if record.parent:
            self._inside.setdefault(record.parent, set()).add(key)

    def record(self, key: str, record: CallRecord) -> None:
        self._keep(key, record)
        self.ledger.put(CALL + key, record)
        if record.result is not None and key in self._inside:
            self._forget_inside(key)

    def _forget_inside(self, key: str) -> None:
        """A finished call is never entered again."""
        for inner in self._inside.pop(key, ()):
            del self.calls[inner]
            self.ledger.drop(CALL + inner)
            self._forget_inside(inner)

    def can_be_asked_again(self, question: Question) -> bool:
        record = self.calls.get(question.call)
        return not question.call or (record is not None and record.result is None)

    def save(self, question: Question) -> None:
        self.ledger.put(f"{QUESTION}{question.number}", question)

    def set_open(self, question: Question, is_open: bool) -> None:
        question.is_open = is_open
        if is_open:
            self.open[question.request_id] = question
        else:
            del self.open[question.request_id]
        self.save(question)

    def answer(self, request_id: str, value: Any, sent: str = "") -> None:
        question = self.open[request_id]
        question.answer, question.sent = Stored.of(value), sent
        self.set_open(question, False)

    def last_answered(self, request_id: str) -> Question | None:
        answered = (each for each in reversed(self.questions) if each.request_id == request_id and each.answer)
        return next(answered, None)
