import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { renameWorkflow } from "../graph/edits";
import { Badge, Button, Dialog, PageHeader, plural, toast, toastError } from "../ui";
import { PublishedBadge } from "../workflows/PublishedBadge";
import { useDraft, useEditor } from "./context";
import { ProblemList } from "./ProblemList";
import { differsFromPublished, publish } from "./publishing";
import { RunDialog } from "./RunDialog";
import { SaveState } from "./SaveState";

export function EditorHeader() {
  const { draft, readOnly } = useEditor();
  const name = useDraft((state) => state.document.name ?? "Untitled workflow");
  const version = useDraft((state) => state.published?.number);
  const hasChanges = useDraft(differsFromPublished);
  const problemCount = useDraft((state) => state.problems.length);
  const [dialog, setDialog] = useState<"run" | "problems">();
  const close = () => setDialog(undefined);
  const publishing = useMutation({
    mutationFn: () => publish(draft),
    onSuccess: ({ number }) => toast(`Published version ${number}`),
    onError: toastError,
  });

  /** Problems are known only for what the server has seen, hence the save. */
  async function whenRunnable(proceed: () => void) {
    await draft.save();
    if (draft.store.getState().problems.length) setDialog("problems");
    else proceed();
  }

  return (
    <>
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
                  onChange={(event) => draft.edit(renameWorkflow(event.target.value))}
                />
              )}
            </h1>
            <PublishedBadge version={version} hasChanges={hasChanges} />
            {readOnly ? <Badge>Read-only</Badge> : <SaveState />}
          </>
        }
        actions={
          <>
            <Link href={`/runs?workflow=${draft.id}`} className="button" data-variant="quiet">
              View runs
            </Link>
            {!readOnly && (
              <Button
                disabled={!hasChanges}
                busy={publishing.isPending}
                onClick={() => whenRunnable(publishing.mutate)}
              >
                Publish
              </Button>
            )}
            {!readOnly && (
              <Button variant="primary" icon={Play} onClick={() => whenRunnable(() => setDialog("run"))}>
                Run
              </Button>
            )}
          </>
        }
      />
      {dialog === "run" && <RunDialog onClose={close} />}
      {dialog === "problems" && (
        <Dialog
          title={`${plural(problemCount, "problem")} to fix first`}
          description="Choose one to go to its node."
          onClose={close}
        >
          <ProblemList onChoose={close} />
        </Dialog>
      )}
    </>
  );
}
