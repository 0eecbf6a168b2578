import { useMutation } from "@tanstack/react-query";
import { Plus, SearchX, Workflow as WorkflowIcon } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import { useMay, usePagedList } from "../api/queries";
import type { Schemas, Workflow, WorkflowDocument } from "../api/types";
import { Button, EmptyState, Loaded, LoadMore, Page, SearchBox, Time, toastError } from "../ui";
import { PublishedBadge } from "./PublishedBadge";

const NEW_DOCUMENT: WorkflowDocument = {
  format: 1,
  name: "Untitled workflow",
  nodes: [{ id: "start", kind: "start", position: { x: 0, y: 0 } }],
  edges: [],
};

export default function WorkflowsPage() {
  const [search, setSearch] = useState("");
  const [, navigate] = useLocation();
  const list = usePagedList<Schemas["WorkflowSummary"]>("workflows", { search });
  const create = useMutation({
    mutationFn: () => api.post<Workflow>("workflows/", { document: NEW_DOCUMENT }),
    onSuccess: ({ id }) => navigate(`/workflows/${id}`),
    onError: toastError,
  });
  const mayDesign = useMay("design");
  const createButton = (label: string) =>
    mayDesign && (
      <Button variant="primary" icon={Plus} busy={create.isPending} onClick={() => create.mutate()}>
        {label}
      </Button>
    );

  return (
    <Page
      title="Workflows"
      actions={
        <>
          <SearchBox label="Search workflows" value={search} onChange={setSearch} />
          {createButton("New workflow")}
        </>
      }
    >
      <Loaded query={list}>
        {(workflows) =>
          workflows.length ? (
            <WorkflowTable workflows={workflows} />
          ) : search ? (
            <EmptyState icon={SearchX} title="No workflow matches">
              Try another part of its name.
            </EmptyState>
          ) : (
            <EmptyState icon={WorkflowIcon} title="No workflows yet" action={createButton("Draw the first one")}>
              A workflow joins services, rules and people's decisions in one picture that runs.
            </EmptyState>
          )
        }
      </Loaded>
      <LoadMore list={list} />
    </Page>
  );
}

function WorkflowTable({ workflows }: { workflows: Schemas["WorkflowSummary"][] }) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Name</th>
          <th>State</th>
          <th className="optional">Last edited</th>
        </tr>
      </thead>
      <tbody>
        {workflows.map(({ id, name, published, revision, updated_at, updated_by }) => (
          <tr key={id}>
            <td>
              <Link className="row-link" href={`/workflows/${id}`}>
                {name || "Untitled workflow"}
              </Link>
            </td>
            <td>
              <PublishedBadge version={published?.number} hasChanges={published?.revision !== revision} />
            </td>
            <td className="muted optional">
              <Time at={updated_at} /> by {updated_by.name}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
