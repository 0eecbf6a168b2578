"""The workflows under test, and what each run of them must do."""

from dataclasses import dataclass, field
from typing import Any

from tests.support.documents import document, node, setting, switch


@dataclass
class Order:
    """One run, as the harness knows it from outside."""

    number: int
    shape: str
    run_id: str | None = None
    accepted_amounts: list[int] = field(default_factory=list)  # of decisions that got a 201
    unsure_amounts: list[int] = field(default_factory=list)  # of decisions whose reply was lost
    watched: list[dict[str, Any]] | None = None  # what its socket client received

    def effects(self) -> set[str]:
        tags = {"branches": ["left", "right"], "loop": ["1", "2", "3"], "review": ["before", "after"]}
        return {f"{self.number}/{tag}" for tag in tags.get(self.shape, ["item0", "item1", "item2"])}

    def possible_outputs(self) -> list[list[Any]]:
        if self.shape == "review":
            return [[amount] for amount in self.accepted_amounts or self.unsure_amounts]
        outputs: dict[str, list[Any]] = {
            "branches": [{"left": f"{self.number}/left", "right": f"{self.number}/right"}],
            "loop": [3],
            "items": [[f"{self.number}/item{index}" for index in range(3)]],
        }
        return [outputs[self.shape]]


def documents(url: str) -> dict[str, Any]:
    def effect(tag: str) -> Any:
        return node("http", method="POST", url=url, json="{{ nodes.start.output.number }}/" + tag, retries=3)

    return {
        "branches": document(
            "start > left > meet > done; start > side:even > pause > right > meet; side:default > right",
            left=effect("left"),
            side=switch(even="input.number is even"),
            pause=node("delay", seconds=0.3),
            right=effect("right"),
            meet=node("join"),
        ),
        "loop": document(
            "start > lap > call > back > more:yes > lap; more:default > done",
            lap=setting(n="{{ input.n | default(0) + 1 }}"),
            call=effect("{{ input.n }}"),
            back=node("set", fields={"n": "{{ nodes.lap.output.n }}"}, keep_input=False),
            more=switch(yes="input.n < 3"),
            done=node("output", value="{{ input.n }}"),
        ),
        "review": document(
            "start > before > ask > check:approve > after > done",
            before=effect("before"),
            ask=node("set", fields={"amount": 0}, keep_input=False),
            check=node("review"),
            after=effect("after"),
            done=node("output", value="{{ nodes.check.output.amount }}"),
        ),
        "items": document(
            "start > loop > done; loop:item > call > result",
            loop=node("for_each", items=[0, 1, 2], concurrency=2),
            call={**effect("item{{ input }}"), "parent": "loop"},
            result={**node("output"), "parent": "loop"},
        ),
    }
