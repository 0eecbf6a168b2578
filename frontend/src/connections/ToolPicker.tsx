import { Button, Notice } from "../ui";
import type { ControlProps } from "../ui/Field";
import { useMcpTools } from "./queries";

interface ToolPickerProps {
  control: Partial<ControlProps>;
  connection: unknown;
  value: unknown;
  onChange: (name: string) => void;
}

export function ToolPicker({ control, connection, value, onChange }: ToolPickerProps) {
  const { data: tools, error, isFetching, refetch } = useMcpTools(connection);
  const chosen = typeof value === "string" ? value : "";
  const tool = tools?.find(({ name }) => name === chosen);
  const prompt = isFetching ? "Asking the server…" : connection ? "Choose…" : "Choose a connection first";
  return (
    <>
      <select
        {...control}
        className="input"
        disabled={!tools}
        value={chosen}
        onChange={(event) => onChange(event.target.value)}
      >
        {!tool && (
          <option value={chosen}>{chosen && tools ? `${chosen} (not on the server)` : chosen || prompt}</option>
        )}
        {tools?.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {tool?.description && <p className="field-hint tool-description">{tool.description}</p>}
      {error && (
        <Notice
          tone="danger"
          actions={
            <Button busy={isFetching} onClick={() => refetch()}>
              Try again
            </Button>
          }
        >
          {error.message}
        </Notice>
      )}
    </>
  );
}
