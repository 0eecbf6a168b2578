import { useMutation, useQuery } from "@tanstack/react-query";
import { FileUp, Plus } from "lucide-react";
import { useRef } from "react";
import { useLocation } from "wouter";
import { api, exactApi } from "../api/client";
import type { Schemas, Workflow, WorkflowDocument } from "../api/types";
import { Badge, Button, Dialog, ErrorNotice, Loaded } from "../ui";

const BLANK: WorkflowDocument = {
  format: 1,
  name: "Untitled workflow",
  nodes: [{ id: "start", kind: "start", position: { x: 0, y: 0 } }],
  edges: [],
};

export function NewWorkflowDialog({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const fileInput = useRef<HTMLInputElement>(null);
  const templates = useQuery({
    queryKey: ["templates"],
    queryFn: () => exactApi.get<Schemas["Template"][]>("templates/"),
  });
  const create = useMutation({
    mutationFn: (source: WorkflowDocument | File) =>
      source instanceof File
        ? api.post<Workflow>("workflows/import/", source)
        : api.post<Workflow>("workflows/", { document: source }),
    onSuccess: ({ id }) => navigate(`/workflows/${id}`),
  });
  return (
    <Dialog title="New workflow" description="Start from nothing, a file or a template." size="wide" onClose={onClose}>
      <div className="row">
        <Button variant="primary" icon={Plus} disabled={create.isPending} onClick={() => create.mutate(BLANK)}>
          Blank workflow
        </Button>
        <Button icon={FileUp} disabled={create.isPending} onClick={() => fileInput.current?.click()}>
          Import a file
        </Button>
        <input
          ref={fileInput}
          type="file"
          accept=".json,application/json"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) create.mutate(target.files[0]);
            target.value = ""; // so that the same file can be chosen again once it is mended
          }}
        />
      </div>
      <ErrorNotice error={create.error} />
      <h3 className="section-title">Templates</h3>
      <Loaded query={templates}>
        {(offered) => (
          <div className="templates">
            {offered.map(({ name, title, description, needs, document }) => (
              <button
                key={name}
                type="button"
                className="card template"
                disabled={create.isPending}
                onClick={() => create.mutate(document)}
              >
                <strong>{title}</strong>
                <span className="muted grow">{description}</span>
                {needs.map((need) => (
                  <Badge key={need}>Needs {need.replace(/^A/, "a")}</Badge>
                ))}
              </button>
            ))}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
