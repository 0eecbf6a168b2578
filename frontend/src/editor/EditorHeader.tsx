import { History, Keyboard, Play, Zap } from "lucide-react";
import { Link } from "wouter";
import { useMay } from "../api/queries";
import { renameWorkflow } from "../graph/edits";
import { Badge, Button, PageHeader } from "../ui";
import { Menu } from "../ui/Menu";
import { useWorkflowActions } from "../workflows/actions";
import { PublishedBadge } from "../workflows/PublishedBadge";
import { useCommands } from "./commands";
import { useDraft, useEditor } from "./context";
import { differsFromPublished, requireSaved } from "./publishing";
import { SaveState } from "./SaveState";

export function EditorHeader({ isArchived }: { isArchived: boolean }) {
  const { draft, readOnly } = useEditor();
  const { open } = useCommands();
  const mayDesign = useMay("design");
  const name = useDraft((state) => state.document.name ?? "Untitled workflow");
  const version = useDraft((state) => state.published?.number);
  const hasChanges = useDraft(differsFromPublished);
  const actions = useWorkflowActions(draft.id, isArchived, () => requireSaved(draft));

  return (
    <PageHeader
      title={name}
      parent={{ href: "/workflows", label: "Workflows" }}
      heading={
        <>
          <h1>
            {readOnly ? (
              name
            ) : (
              <input
                className="input workflow-name"
                aria-label="Workflow name"
                placeholder="Untitled workflow"
                maxLength={200}
                value={name}
                onChange={(event) => draft.edit(renameWorkflow(event.target.value), "name")}
              />
            )}
          </h1>
          <PublishedBadge version={version} hasChanges={hasChanges} />
          {readOnly ? <Badge>{isArchived ? "Archived" : "Read-only"}</Badge> : <SaveState />}
        </>
      }
      actions={
        <>
          <Link href={`/runs?workflow=${draft.id}`} className="button" data-variant="quiet">
            View runs
          </Link>
          {mayDesign && (
            <Link href={`/workflows/${draft.id}/triggers`} className="button" data-variant="quiet">
              <Zap />
              Triggers
            </Link>
          )}
          <Button variant="quiet" icon={History} onClick={() => open({ dialog: "history" })}>
            History
          </Button>
          <Menu
            label="More actions"
            items={[
              ...actions,
              { label: "Keyboard shortcuts", icon: Keyboard, choose: () => open({ dialog: "shortcuts" }) },
            ]}
          />
          {!readOnly && (
            <>
              <Button disabled={!hasChanges} onClick={() => open({ dialog: "publish" })}>
                Publish
              </Button>
              <Button variant="primary" icon={Play} onClick={() => open({ dialog: "run" })}>
                Run
              </Button>
            </>
          )}
        </>
      }
    />
  );
}
