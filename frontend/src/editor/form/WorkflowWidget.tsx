import { useQuery } from "@tanstack/react-query";
import { ChevronsUpDown, ExternalLink } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import { usePagedList } from "../../api/queries";
import type { Schemas, Workflow } from "../../api/types";
import { Picker } from "../../ui/Picker";
import type { WidgetProps } from "./widgets";

export function WorkflowWidget({ control, value, onChange }: WidgetProps) {
  const [isChoosing, setChoosing] = useState(false);
  const id = typeof value === "string" ? value : "";
  const chosen = useQuery({
    queryKey: ["workflows", id],
    queryFn: () => api.get<Workflow>(`workflows/${encodeURIComponent(id)}/`),
    enabled: Boolean(id),
  });
  const name = !id ? "Choose a workflow…" : chosen.isError ? "A workflow that is not here" : (chosen.data?.name ?? "…");
  return (
    <div className="row">
      <button {...control} type="button" className="input row chooser" onClick={() => setChoosing(true)}>
        <span className="grow truncate">{name}</span>
        <ChevronsUpDown />
      </button>
      {chosen.data && (
        <a
          className="button icon-button"
          data-variant="quiet"
          href={`/workflows/${id}`}
          target="_blank"
          aria-label={`Open ${name}`}
        >
          <ExternalLink />
        </a>
      )}
      {isChoosing && <WorkflowPicker onChoose={onChange} onClose={() => setChoosing(false)} />}
    </div>
  );
}

function WorkflowPicker({ onChoose, onClose }: { onChoose: (id: string) => void; onClose: () => void }) {
  const [search, setSearch] = useState("");
  const list = usePagedList<Schemas["WorkflowSummary"]>("workflows", { search });
  const options = (list.data ?? []).map(({ id, name, published }) => ({
    key: id,
    label: name,
    detail: published ? `Version ${published.number}` : "Not published yet",
    choose: () => onChoose(id),
  }));
  return <Picker title="Choose a workflow" options={options} onSearch={setSearch} onClose={onClose} />;
}
