import { Plus } from "lucide-react";
import { useState } from "react";
import { useMay } from "../api/queries";
import { ErrorNotice, IconButton } from "../ui";
import type { ControlProps } from "../ui/Field";
import ConnectionDialog from "./ConnectionDialog";
import type { Kind } from "./kinds";
import { useConnections } from "./queries";

interface ConnectionPickerProps {
  control: Partial<ControlProps>;
  kind: Kind;
  optional?: boolean;
  value: unknown;
  onChange: (id: string | undefined) => void;
}

export function ConnectionPicker({ control, kind, optional, value, onChange }: ConnectionPickerProps) {
  const list = useConnections();
  const mayDesign = useMay("design");
  const [isAdding, setAdding] = useState(false);
  const offered = list.data?.filter((connection) => connection.kind === kind) ?? [];
  const chosen = typeof value === "string" ? value : "";
  return (
    <>
      <div className="row">
        <select
          {...control}
          className="input grow"
          value={chosen}
          onChange={(event) => onChange(event.target.value || undefined)}
        >
          {(optional || !chosen) && (
            <option value="">
              {optional ? "None" : list.data && !offered.length ? "None yet: add one" : "Choose…"}
            </option>
          )}
          {chosen && !offered.some(({ id }) => id === chosen) && (
            <option value={chosen}>{list.data ? "A connection that is not here" : "A connection"}</option>
          )}
          {offered.map(({ id, name, allowed_in_tests }) => (
            <option key={id} value={id}>
              {allowed_in_tests ? name : `${name} (barred from tests)`}
            </option>
          ))}
        </select>
        {mayDesign && <IconButton icon={Plus} label="New connection" onClick={() => setAdding(true)} />}
      </div>
      <ErrorNotice error={list.error} />
      {isAdding && <ConnectionDialog only={kind} onSaved={({ id }) => onChange(id)} onClose={() => setAdding(false)} />}
    </>
  );
}
