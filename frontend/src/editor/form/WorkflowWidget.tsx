import { useQuery } from "@tanstack/react-query";
import { ChevronsUpDown, ExternalLink } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import type { Workflow } from "../../api/types";
import { WorkflowPicker } from "../../workflows/WorkflowPicker";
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
      {isChoosing && (
        <WorkflowPicker onChoose={(workflow) => onChange(workflow.id)} onClose={() => setChoosing(false)} />
      )}
    </div>
  );
}
