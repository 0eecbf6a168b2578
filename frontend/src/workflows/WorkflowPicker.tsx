import { useState } from "react";
import { usePagedList } from "../api/queries";
import type { Schemas } from "../api/types";
import { Picker } from "../ui/Picker";

type Summary = Schemas["WorkflowSummary"];

export function WorkflowPicker({ onChoose, onClose }: { onChoose: (chosen: Summary) => void; onClose: () => void }) {
  const [search, setSearch] = useState("");
  const list = usePagedList<Summary>("workflows", { search });
  const options = (list.data ?? []).map((workflow) => ({
    key: workflow.id,
    label: workflow.name,
    detail: workflow.published ? `Version ${workflow.published.number}` : "Not published yet",
    choose: () => onChoose(workflow),
  }));
  return <Picker title="Choose a workflow" options={options} onSearch={setSearch} onClose={onClose} />;
}
