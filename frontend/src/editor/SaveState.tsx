import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, CloudOff, LoaderCircle } from "lucide-react";
import { useLocation } from "wouter";
import { Button, Notice, toast, toastError } from "../ui";
import { createCopy } from "../workflows/actions";
import { useDraft, useEditor } from "./context";

export function SaveState() {
  const state = useDraft((draft) => draft.saving.state);
  return (
    <span className="save-state row muted" role="status">
      {state === "saved" ? (
        <>
          <Check />
          Saved
        </>
      ) : state === "saving" ? (
        <>
          <LoaderCircle className="spin" />
          Saving…
        </>
      ) : (
        <>
          <CloudOff className="toned" data-tone="danger" />
          Not saved
        </>
      )}
    </span>
  );
}

export function SaveTrouble() {
  const { draft } = useEditor();
  const saving = useDraft((state) => state.saving);
  if (saving.state === "conflict")
    return (
      <div className="save-trouble">
        <Conflict savedBy={saving.savedBy} />
      </div>
    );
  if (!("message" in saving)) return null;
  return (
    <div className="save-trouble">
      <Notice tone="warning" actions={<Button onClick={draft.save}>Try again</Button>}>
        {saving.message} Your edits are kept in this tab
        {saving.state === "unreachable" && ", and will be saved when the server is back"}.
      </Notice>
    </div>
  );
}

function Conflict({ savedBy }: { savedBy: string }) {
  const { draft } = useEditor();
  const queryClient = useQueryClient();
  const [, navigate] = useLocation();
  const copy = useMutation({
    mutationFn: async () => createCopy(await draft.complete()),
    onSuccess: ({ id }) => {
      draft.discard();
      navigate(`/workflows/${id}`);
      toast("Your edits are saved in this copy");
    },
    onError: toastError,
  });
  function loadTheirs() {
    draft.discard();
    void queryClient.resetQueries({ queryKey: ["draft", draft.id] });
  }
  return (
    <Notice
      tone="warning"
      actions={
        <>
          <Button variant="danger" onClick={loadTheirs}>
            Discard mine and load theirs
          </Button>
          <Button variant="primary" busy={copy.isPending} onClick={() => copy.mutate()}>
            Save mine as a copy
          </Button>
        </>
      }
    >
      <strong>{savedBy} saved a newer draft.</strong> Your edits are still here, and have not replaced theirs.
    </Notice>
  );
}
