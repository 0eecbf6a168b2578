"""DBOS and LangGraph, in-process on SQLite, with a durable write after each step. Prints JSON.

This file runs alone, under the Python of the peers' own environment.
"""

import json
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, TypedDict
from uuid import uuid4

REPEATS = {3: 100, 100: 10}


def dbos_adder(folder: str) -> Callable[[int, int], int]:
    from dbos import DBOS

    database = f"sqlite:///{folder}/dbos.sqlite"
    DBOS(config={"name": "benchmark", "system_database_url": database, "run_admin_server": False, "log_level": "ERROR"})

    @DBOS.step()
    def add_one(n: int) -> int:
        return n + 1

    @DBOS.workflow()
    def add(steps: int, n: int) -> int:
        for _ in range(steps):
            n = add_one(n)
        return n

    DBOS.launch()
    return add


class Counter(TypedDict):
    n: int


def langgraph_adder(folder: str) -> Callable[[int, int], int]:
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, StateGraph

    saver = SqliteSaver(sqlite3.connect(f"{folder}/langgraph.sqlite", check_same_thread=False))
    graphs = {}
    for steps in REPEATS:
        builder = StateGraph(Counter).add_sequence(
            [(f"add{i}", lambda state: {"n": state["n"] + 1}) for i in range(steps)]
        )
        graphs[steps] = builder.add_edge(START, "add0").compile(checkpointer=saver)

    def add(steps: int, n: int) -> int:
        config: Any = {"configurable": {"thread_id": str(uuid4())}, "recursion_limit": 1000}
        return int(graphs[steps].invoke({"n": n}, config, durability="sync")["n"])

    return add


def median_milliseconds(add: Callable[[int, int], int], steps: int) -> float:
    times = []
    for n in range(REPEATS[steps] + 2):
        began = time.perf_counter()
        answer = add(steps, n)
        times.append(time.perf_counter() - began)
        assert answer == n + steps
    return 1000 * statistics.median(times[2:])


if __name__ == "__main__":
    adders = {"DBOS": dbos_adder(sys.argv[1]), "LangGraph": langgraph_adder(sys.argv[1])}
    print(json.dumps({name: [median_milliseconds(add, steps) for steps in REPEATS] for name, add in adders.items()}))
    sys.modules["dbos"].DBOS.destroy()
