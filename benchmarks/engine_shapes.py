"""The workloads, for any engine with Stepwell's API. Each gives a function that makes one run and gives its result."""

import tempfile
from typing import Any, Never


def hop(message: Any) -> Any:
    """The work of one node: count, and keep the payload."""
    return {**message, "n": message["n"] + 1} if type(message) is dict else message + 1


class Shapes:
    def __init__(self, api: Any) -> None:
        self.api = api

    def _relay(self, name: str) -> Any:
        @self.api.executor(id=name)
        async def relay(message: int | dict, ctx: self.api.WorkflowContext[int | dict]) -> None:
            await ctx.send_message(hop(message))

        return relay

    def _last(self) -> Any:
        @self.api.executor(id="last")
        async def last(message: int | dict, ctx: self.api.WorkflowContext[Never, int | dict]) -> None:
            await ctx.yield_output(hop(message))

        return last

    def _chain_of(self, nodes: list[Any]) -> Any:
        builder = self.api.WorkflowBuilder(max_iterations=len(nodes) + 1, name="chain", start_executor=nodes[0])
        return builder.add_chain(nodes).build()

    def _chain(self, size: int) -> Any:
        return self._chain_of([*(self._relay(f"n{index}") for index in range(size - 1)), self._last()])

    def _runner(self, workflow: Any, storage: str | None = None) -> Any:
        async def run(message: Any) -> Any:
            if storage == "files":
                with tempfile.TemporaryDirectory() as folder:
                    result = await workflow.run(message, checkpoint_storage=self.api.FileCheckpointStorage(folder))
            else:
                result = await workflow.run(
                    message, checkpoint_storage=storage and self.api.InMemoryCheckpointStorage()
                )
            return result.get_outputs()[0]

        return run

    def chain(self, size: int, storage: str | None = None) -> Any:
        return self._runner(self._chain(size), storage)

    def streamed(self, size: int) -> Any:
        workflow = self._chain(size)

        async def run(message: int) -> int:
            return sum([event.data async for event in workflow.run(message, stream=True) if event.type == "output"])

        return run

    def nested(self, size: int) -> Any:
        children = [self.api.WorkflowExecutor(self._chain(5), f"child{index}") for index in range(size // 5 - 1)]
        return self._runner(
            self._chain_of([*children, *(self._relay(f"n{index}") for index in range(4)), self._last()])
        )

    def fan(self, size: int) -> Any:
        @self.api.executor(id="total")
        async def total(parts: list[int | dict], ctx: self.api.WorkflowContext[Never, int]) -> None:
            await ctx.yield_output(sum(parts) // 2 + 2)

        start, branches = self._relay("start"), [self._relay(f"n{index}") for index in range(size - 2)]
        builder = self.api.WorkflowBuilder(start_executor=start).add_fan_out_edges(start, branches)
        return self._runner(builder.add_fan_in_edges(branches, total).build())

    def loop(self, size: int) -> Any:
        ping, pong = self._relay("ping"), self._relay("pong")
        builder = self.api.WorkflowBuilder(max_iterations=size + 1, start_executor=ping).add_edge(ping, pong)
        builder.add_edge(pong, ping, lambda n: n < size - 1).add_edge(pong, self._last(), lambda n: n >= size - 1)
        return self._runner(builder.build())

    def steps(self, size: int, storage: str | None = None) -> Any:
        @self.api.step
        async def count(n: int) -> int:
            return hop(n)

        @self.api.workflow
        async def counting(n: int) -> int:
            for _ in range(size):
                n = await count(n)
            return n

        return self._runner(counting.build(), storage)
