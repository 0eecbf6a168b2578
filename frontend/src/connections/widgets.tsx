import { use } from "react";
import { isObject } from "../api/json";
import { ConfigContext } from "../editor/form/context";
import type { WidgetProps } from "../editor/form/widgets";
import { Field, Toggle } from "../ui";
import { ConnectionPicker } from "./ConnectionPicker";
import type { Kind } from "./kinds";
import { ToolArguments } from "./ToolArguments";
import { ToolPicker } from "./ToolPicker";

function ConnectionWidget({ schema, ...props }: WidgetProps) {
  return <ConnectionPicker {...props} kind={(schema as { connection: Kind }).connection} optional={schema.nullable} />;
}

function McpToolWidget(props: WidgetProps) {
  return <ToolPicker {...props} connection={use(ConfigContext).config.connection} />;
}

function AgentToolWidget({ value, onChange }: WidgetProps) {
  const chosen = isObject(value) ? value : {};
  return (
    <div className="stack">
      <Field label="MCP connection">
        {(control) => (
          <ConnectionPicker
            control={control}
            kind="mcp"
            value={chosen.connection}
            onChange={(connection) => onChange({ ...chosen, connection })}
          />
        )}
      </Field>
      <Field label="Tool">
        {(control) => (
          <ToolPicker
            control={control}
            connection={chosen.connection}
            value={chosen.tool}
            onChange={(tool) => onChange({ ...chosen, tool })}
          />
        )}
      </Field>
      <div className="connection-toggle">
        <Field label="Needs approval">
          {(control) => (
            <Toggle
              {...control}
              checked={chosen.needs_approval === true}
              onCheckedChange={(needs_approval) => onChange({ ...chosen, needs_approval })}
            />
          )}
        </Field>
      </div>
    </div>
  );
}

export const widgets = {
  connection: ConnectionWidget,
  "mcp-tool": McpToolWidget,
  "mcp-arguments": ToolArguments,
  "agent-mcp-tool": AgentToolWidget,
};
