import keyword

from pydantic import Field, field_validator

from designer.expressions import ValueTemplate
from designer.nodes import sandbox
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Fields, default

_DEFAULT_SECONDS = 10
_MAX_SECONDS = 60


class PythonSettings(AttemptSettings):
    code: str = Field(
        min_length=1,
        max_length=100_000,
        title="Code",
        description="Read input, and return the output. There are no files, network or packages.",
        json_schema_extra={"widget": "code"},
    )
    values: Fields = default(
        {},
        title="Other values",
        description="Each becomes a variable, as from {{ nodes.ID.output }} or {{ vars.NAME }}.",
    )

    @field_validator("values")
    @classmethod
    def _are_variables(cls, values: ValueTemplate) -> ValueTemplate:
        for name in values.source:
            if not name.isidentifier() or keyword.iskeyword(name) or name == "input":
                raise ValueError(f"{name!r} cannot be the name of a variable.")
        return values

    @field_validator("timeout")
    @classmethod
    def _is_short(cls, seconds: float | None) -> float | None:
        if seconds is not None and seconds > _MAX_SECONDS:
            raise ValueError(f"Code may run for at most {_MAX_SECONDS} seconds.")
        return seconds

    @property
    def time_limit(self) -> float | None:
        return None  # the sandbox keeps the time, and does not count the queue for a process


async def run(settings: PythonSettings, ctx: NodeContext) -> Send:
    inputs = {**await ctx.evaluate(settings.values), "input": ctx.input}
    printed: list[str] = []
    try:
        return Send(await sandbox.evaluate(settings.code, inputs, settings.timeout or _DEFAULT_SECONDS, printed.append))
    except NodeError as error:
        error.transient = True  # there are no retries unless the designer asks
        raise
    finally:
        if printed:
            ctx.log("".join(printed).removesuffix("\n"))


KIND = NodeKind(
    name="python",
    label="Python",
    description="Runs your code in a sandbox and sends on what it returns.",
    group="Data",
    icon="code",
    settings=PythonSettings,
    run=run,
    can_fail=True,
    initial={"code": "return input\n"},
)
