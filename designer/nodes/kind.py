"""What a node kind is: its settings, its ports and its behaviour."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from designer.common.jsontext import Json
from designer.nodes.settings import Settings
from designer.nodes.waits import WaitRequest, Waits

if TYPE_CHECKING:
    from designer.nodes.context import NodeContext

SettingsT = TypeVar("SettingsT", bound=Settings)

DEFAULT_PORT = "out"
ERROR_PORT = "error"
ITEM_PORT = "item"  # of a container, into its body


@dataclass(frozen=True, slots=True)
class Send:
    """Pass `value` on. Later nodes read `details` as `nodes.ID.<key>`."""

    value: Json
    port: str = DEFAULT_PORT
    details: dict[str, Json] | None = None


@dataclass(frozen=True, slots=True)
class Yield:
    """Add `value` to the run's outputs."""

    value: Json


Result = Send | Yield | WaitRequest | Waits


@dataclass(frozen=True)
class Ports:
    """Declared as data, so that the editor finds a node's ports just as the server does.

    One port for each item of the list setting `setting` (the item itself, or its `key` if it is an
    object), followed by the `fixed` ones.
    """

    fixed: tuple[str, ...] = (DEFAULT_PORT,)
    setting: str | None = None
    key: str | None = None
    detail: tuple[str, ...] = ()  # the keys that lead to a detail which repeats the port's name

    @property
    def paths(self) -> list[tuple[str, ...]]:
        """Those under `nodes.ID` that give the port."""
        return [path for path in (("port",), self.detail) if path]


@dataclass(frozen=True, kw_only=True)
class NodeKind(Generic[SettingsT]):
    name: str
    label: str
    description: str
    group: Literal["Flow", "Data", "People", "Services", "Python workflows"]
    icon: str  # a name from frontend/src/ui/kindIcons.ts; any other gets a plain box
    settings: type[SettingsT]
    run: Callable[[SettingsT, "NodeContext"], Awaitable[Result]]
    # Takes the answer to the `WaitRequest` that `run` returned.
    resume: Callable[[SettingsT, "NodeContext", Json], Awaitable[Result]] | None = None
    # Called as a visit leaves by any port, the error port too. What it does after its last await commits with that.
    finish: Callable[["NodeContext"], Awaitable[None]] | None = None
    takes_callbacks: bool = False  # gives it an address in `run.callbacks`
    can_fail: bool = False  # gives it an error port; `AttemptSettings` give it retries and a timeout
    shape: Literal["node", "container", "note"] = "node"
    ports: Ports = Ports()
    # By port: the failure of a visit that leaves by it, really or by a pin, while it has no edge.
    if_unconnected: dict[str, str] = field(default_factory=dict)
    inlet: Literal["each", "join", "none"] = "each"
    summary: tuple[str, ...] = ()  # the settings that the canvas shows under the node's name
    initial: dict[str, Json] = field(default_factory=dict)  # the config of a node fresh from the palette

    def _own_ports(self, config: dict[str, Any]) -> list[str]:
        setting = self.ports.setting
        items = [] if setting is None else config.get(setting, self.settings.model_fields[setting].default)
        listed = [item.get(self.ports.key) if isinstance(item, dict) else item for item in _as_list(items)]
        return [*(name for name in listed if isinstance(name, str)), *self.ports.fixed]

    def port_names(self, config: dict[str, Any]) -> list[str]:
        """Read from the raw config, so that one bad setting does not make every edge a problem too."""
        return list(dict.fromkeys([*self._own_ports(config), *([ERROR_PORT] if self.can_fail else [])]))

    def has_error_port(self, config: dict[str, Any]) -> bool:
        """Not when the designer has given its name to a port of their own."""
        return self.can_fail and ERROR_PORT not in self._own_ports(config)

    def details_by(self, port: str, details: dict[str, Json]) -> dict[str, Json]:
        """Details that no run made, such as a pin's, brought into line with the port."""
        is_failure = self.can_fail and port == ERROR_PORT
        return details if is_failure or not self.ports.detail else _with(details, self.ports.detail, port)


async def pass_on(settings: Settings, ctx: "NodeContext") -> Send:
    """The `run` of a kind that does nothing to its input."""
    return Send(ctx.input)


def _with(whole: Json, path: tuple[str, ...], value: Json) -> Json:
    if not path:
        return value
    parts = whole if isinstance(whole, dict) else {}
    return {**parts, path[0]: _with(parts.get(path[0]), path[1:], value)}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
