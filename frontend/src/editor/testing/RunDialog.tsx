import { useMutation, useQuery } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { api, fieldErrors } from "../../api/client";
import { isObject } from "../../api/json";
import { useSession } from "../../api/queries";
import type { Run, WorkflowDocument } from "../../api/types";
import { InputFields } from "../../triggers/InputFields";
import { toTyped, toValues, type Input } from "../../triggers/inputs";
import { Button, Dialog, ErrorNotice, Notice, plural, Segmented } from "../../ui";
import { useDraft, useEditor } from "../context";
import { compare, differsFromPublished, publish, unpublished } from "../publishing";
import { colleaguesIn, PublishDialog } from "../versions/PublishDialog";
import { JsonField, readJson, showJson } from "./JsonField";

const UNSET = { type: "text", required: true, label: "", help: "", choices: [] };

function inputsOf(document: WorkflowDocument): Input[] {
  const fields = document.nodes.find(({ kind }) => kind === "start")?.config?.fields;
  const named = Array.isArray(fields)
    ? fields.filter((field) => isObject(field) && typeof field.name === "string")
    : [];
  return named.map((field: Partial<Input>) => ({ ...UNSET, ...field }) as Input);
}

export function RunDialog({ onClose }: { onClose: () => void }) {
  const { draft, view } = useEditor();
  const [, navigate] = useLocation();
  const userId = useSession().data?.user?.id;
  const document = useDraft((state) => state.document);
  const published = useDraft((state) => state.published);
  const hasChanges = useDraft(differsFromPublished);
  const [side, setSide] = useState<"draft" | "live">("draft");
  const live = side === "live" ? published : undefined;
  // The live version may ask for other fields than the draft does.
  const liveDocument = useQuery({
    queryKey: ["live-document", live?.id],
    queryFn: async () => (await compare(draft.id, { before: String(live?.number) })).before,
    enabled: Boolean(live),
    staleTime: Infinity,
  });
  const inputs = inputsOf(liveDocument.data ?? document);
  const [typed, setTyped] = useState(() => toTyped(inputs, view.getState().lastInput));
  const [json, setJson] = useState(() => showJson(view.getState().lastInput ?? {}));
  const [isComparing, setComparing] = useState(false);
  const input = inputs.length ? toValues(inputs, typed) : readJson(json);
  useEffect(() => void draft.save(), [draft]); // problems are known only for what the server has seen

  const post = (which: object) => api.post<Run>(`workflows/${draft.id}/runs/`, { input, ...which });
  /** Naming the version keeps this from running one that a colleague published a moment ago. */
  const runVersion = async (version: string) => navigate(`/runs/${(await post({ version })).id}`);

  async function test() {
    await unpublished(draft);
    const run = await post({ test: true });
    view.setState({ test: { runId: run.id }, panel: "test", selection: new Set() });
    onClose();
  }
  async function run() {
    if (published && !hasChanges) return runVersion(published.id);
    const comparison = await unpublished(draft);
    // Only one's own first version has nothing to be compared with.
    if (comparison.before || colleaguesIn(comparison, userId).length) return setComparing(true);
    return runVersion((await publish(draft, comparison)).id);
  }
  const start = useMutation({
    mutationFn: (action: () => Promise<void>) => action(),
    onMutate: () => view.setState({ lastInput: input }),
  });
  const errors = fieldErrors(start.error);
  const isBlocked = input === undefined || start.isPending || Boolean(live && !liveDocument.data);
  const pinCount = document.nodes.filter(({ pin }) => pin).length;

  if (isComparing)
    return (
      <PublishDialog onClose={() => setComparing(false)} onPublished={({ id }) => start.mutate(() => runVersion(id))} />
    );
  return (
    <Dialog
      title={`Run ${document.name ?? "the workflow"}`}
      description="A test publishes nothing, and only you see its reviews. Both make real calls to outside services."
      onClose={onClose}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate(live ? () => runVersion(live.id) : test);
        }}
      >
        {published && (hasChanges || live) && (
          <Segmented
            label="What to run"
            value={side}
            options={{ draft: "Draft", live: `Live version ${published.number}` }}
            onChange={(chosen) => {
              setSide(chosen);
              start.reset();
            }}
          />
        )}
        <ErrorNotice error={liveDocument.error} />
        <InputFields inputs={inputs} typed={typed} errorOf={(name) => errors.get(name)} onChange={setTyped} />
        {!inputs.length && (
          <JsonField
            label="Input (JSON)"
            hint="Add input fields to the start node to get a form here."
            text={json}
            onChange={setJson}
          />
        )}
        {!live && pinCount > 0 && (
          <Notice>A test skips {plural(pinCount, "pinned node")}. A published run ignores pins.</Notice>
        )}
        {!inputs.some(({ name }) => errors.has(name)) && <ErrorNotice error={start.error} />}
        <div className="dialog-actions">
          {live ? (
            <Button type="submit" variant="primary" icon={Play} disabled={isBlocked}>
              Run version {live.number}
            </Button>
          ) : (
            <>
              <Button
                icon={Play}
                disabled={isBlocked}
                onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && start.mutate(run)}
              >
                {hasChanges ? "Publish and run" : "Run"}
              </Button>
              <Button type="submit" variant="primary" icon={FlaskConical} disabled={isBlocked}>
                Test draft
              </Button>
            </>
          )}
        </div>
      </form>
    </Dialog>
  );
}
