import "./workflows.css";
import { Archive, Plus, SearchX, Workflow as WorkflowIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMay, usePagedList } from "../api/queries";
import type { Schemas } from "../api/types";
import { Button, EmptyState, Loaded, LoadMore, Page, SearchBox, Segmented, Time } from "../ui";
import { Menu } from "../ui/Menu";
import { useWorkflowActions } from "./actions";
import { NewWorkflowDialog } from "./NewWorkflowDialog";
import { PublishedBadge } from "./PublishedBadge";

export default function WorkflowsPage() {
  const [search, setSearch] = useState("");
  const [archived, setArchived] = useState<"false" | "true">("false");
  const [isCreating, setCreating] = useState(false);
  const list = usePagedList<Schemas["WorkflowSummary"]>("workflows", { search, archived });
  const mayDesign = useMay("design");
  const createButton = (label: string) =>
    mayDesign && (
      <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
        {label}
      </Button>
    );

  return (
    <Page
      title="Workflows"
      actions={
        <>
          <Segmented
            label="Show"
            value={archived}
            options={{ false: "In use", true: "Archived" }}
            onChange={setArchived}
          />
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
          ) : archived === "true" ? (
            <EmptyState icon={Archive} title="Nothing is archived">
              An archived workflow keeps its history and starts no runs.
            </EmptyState>
          ) : (
            <EmptyState icon={WorkflowIcon} title="No workflows yet" action={createButton("Draw the first one")}>
              A workflow joins services, rules and people's decisions in one picture that runs.
            </EmptyState>
          )
        }
      </Loaded>
      <LoadMore list={list} />
      {isCreating && <NewWorkflowDialog onClose={() => setCreating(false)} />}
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
          <th aria-label="Actions" />
        </tr>
      </thead>
      <tbody>
        {workflows.map(({ id, name, published, has_changes, updated_at, updated_by, archived_at }) => (
          <tr key={id}>
            <td>
              <Link className="row-link" href={`/workflows/${id}`}>
                {name.trim() || "Untitled workflow"}
              </Link>
            </td>
            <td>
              <PublishedBadge version={published?.number} hasChanges={has_changes} />
            </td>
            <td className="muted optional">
              <Time at={updated_at} /> by {updated_by.name}
            </td>
            <td className="workflow-menu">
              <WorkflowMenu id={id} name={name} isArchived={Boolean(archived_at)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function WorkflowMenu({ id, name, isArchived }: { id: string; name: string; isArchived: boolean }) {
  return <Menu label={`Actions for ${name}`} items={useWorkflowActions(id, isArchived)} />;
}
