from designer.nodes.kind import NodeKind, pass_on
from designer.nodes.settings import Settings

KIND = NodeKind(
    name="join",
    label="Join",
    description="Waits for every branch that was taken, then sends one object keyed by their nodes' ids.",
    group="Flow",
    icon="merge",
    settings=Settings,
    run=pass_on,
    inlet="join",
)
