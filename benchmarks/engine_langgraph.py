"""The same workloads on LangGraph."""

import operator
from itertools import pairwise
from typing import Annotated, Any, TypedDict

from engine_shapes import hop
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, StateGraph

CONFIG = {"recursion_limit": 1_000_000, "configurable": {"thread_id": "benchmark"}}


class State(TypedDict):
    message: Any


class FanState(State):
    parts: Annotated[list[int], operator.add]


async def relay(state: State) -> State:
    return {"message": hop(state["message"])}


def _chain_of(nodes: list[Any]) -> Any:
    graph, names = StateGraph(State), [f"n{index}" for index in range(len(nodes))]
    for name, node in zip(names, nodes, strict=True):
        graph.add_node(name, node)
    for source, target in pairwise([START, *names, END]):
        graph.add_edge(source, target)
    return graph.compile()


def _runner(graph: Any, storage: str | None = None) -> Any:
    async def run(message: Any) -> Any:
        graph.checkpointer = storage and InMemorySaver()
        return (await graph.ainvoke({"message": message}, CONFIG))["message"]

    return run


class LangGraphShapes:
    def chain(self, size: int, storage: str | None = None) -> Any:
        return _runner(_chain_of([relay] * size), storage)

    def streamed(self, size: int) -> Any:
        graph = _chain_of([relay] * size)

        async def run(message: int) -> int:
            updates = [update async for update in graph.astream({"message": message}, CONFIG, stream_mode="updates")]
            return updates[-1][f"n{size - 1}"]["message"]

        return run

    def nested(self, size: int) -> Any:
        return _runner(_chain_of([*(_chain_of([relay] * 5) for _ in range(size // 5 - 1)), *[relay] * 5]))

    def fan(self, size: int) -> Any:
        async def branch(state: FanState) -> dict[str, Any]:
            return {"parts": [hop(state["message"])]}

        async def total(state: FanState) -> State:
            return {"message": sum(state["parts"]) // 2 + 2}

        graph, names = StateGraph(FanState), [f"n{index}" for index in range(size - 2)]
        graph.add_node("start", relay).add_node("total", total).add_edge(START, "start")
        for name in names:
            graph.add_node(name, branch).add_edge("start", name)
        return _runner(graph.add_edge(names, "total").compile())

    def loop(self, size: int) -> Any:
        async def choose(state: State) -> str:
            return "ping" if state["message"] < size - 1 else "last"

        graph = StateGraph(State).add_node("ping", relay).add_node("pong", relay).add_node("last", relay)
        graph.add_edge(START, "ping").add_edge("ping", "pong").add_conditional_edges("pong", choose)
        return _runner(graph.compile())

    def steps(self, size: int, storage: str | None = None) -> Any:
        @task
        async def count(n: int) -> int:
            return hop(n)

        @entrypoint()
        async def counting(state: State) -> State:
            n = state["message"]
            for _ in range(size):
                n = await count(n)
            return {"message": n}

        return _runner(counting, storage)
