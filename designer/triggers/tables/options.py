"""What the person who uploads a file may say about it, and the questions that ask them to."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from designer.common.errors import Refusal

Encoding = Literal["utf-8-sig", "windows-1252", "windows-1250", "windows-1251", "utf-16", "shift_jis", "gb18030"]
ENCODINGS: dict[str, str] = {
    "utf-8-sig": "UTF-8",
    "windows-1252": "Western European (Excel’s plain CSV)",  # noqa: RUF001
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "utf-16": "UTF-16 (Excel’s Unicode text)",  # noqa: RUF001
    "shift_jis": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    encoding: Encoding = "utf-8-sig"
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0)  # 0: the file has none
    columns: dict[str, int | None] = {}  # input name -> column, from 0; null leaves the input empty
    decimal_mark: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    short_years: Literal["2000s", "past"] | None = None


class Question(NamedTuple):
    """Answered by setting `option` to one of the keys of `answers`."""

    option: str
    text: str
    answers: dict[str, str]

    def as_json(self) -> dict[str, object]:
        answers = [{"value": value, "label": label} for value, label in self.answers.items()]
        return {"option": self.option, "text": self.text, "answers": answers}


class Unanswered(Refusal):
    """The file cannot be read any further without an answer."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text, questions=[question.as_json()])
        self.question = question
