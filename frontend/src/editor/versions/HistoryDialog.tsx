import { useMutation, useQuery } from "@tanstack/react-query";
import { History, RotateCcw } from "lucide-react";
import { useState } from "react";
import { exactApi } from "../../api/client";
import { usePagedList } from "../../api/queries";
import type { Schemas } from "../../api/types";
import { withPositions } from "../../graph/layout";
import { Badge, Button, Dialog, EmptyState, Loaded, LoadMore, Time, toast, toastError } from "../../ui";
import { useDraft, useEditor } from "../context";
import { editable } from "../openDraft";
import { compare } from "../publishing";
import { ComparisonView } from "./ComparisonView";

type Entry = Schemas["VersionEntry"];
const DRAFT = "";

export function HistoryDialog({ onClose }: { onClose: () => void }) {
  const { draft } = useEditor();
  const live = useDraft((state) => state.published?.id ?? "");
  const list = usePagedList<Entry>(`workflows/${draft.id}/versions`, { live });
  return (
    <Dialog
      title="History"
      description="Compare any two versions, or put an earlier one back as the draft."
      size="full"
      onClose={onClose}
    >
      <Loaded query={list}>
        {(versions) =>
          versions.length ? (
            <Versions versions={versions} more={<LoadMore list={list} />} onClose={onClose} />
          ) : (
            <EmptyState icon={History} title="Nothing is published yet">
              Each time you publish, the version is kept here.
            </EmptyState>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Versions({ versions, more, onClose }: { versions: Entry[]; more: React.ReactNode; onClose: () => void }) {
  const { draft, kinds, readOnly } = useEditor();
  const [chosen, choose] = useState<Entry>();
  const [other, setOther] = useState(DRAFT);
  const version = chosen ?? versions[0]!;
  const before = String(version.number);
  const comparison = useQuery({
    queryKey: ["comparison", draft.id, before, other],
    queryFn: async () => {
      await draft.save();
      const [earlier = before, later = other] = [before, other].toSorted(
        (a, b) => Number(a || Infinity) - Number(b || Infinity),
      );
      return compare(draft.id, later === DRAFT ? { before: earlier } : { before: earlier, after: later });
    },
    staleTime: Infinity,
    gcTime: 0,
  });
  const restoring = useMutation({
    mutationFn: () => exactApi.get<Schemas["Version"]>(`versions/${version.id}/`),
    onSuccess: ({ document }) => {
      draft.edit(() => withPositions(editable(document), kinds));
      toast(`The draft is version ${before} again. Publish to make it live, or undo.`);
      onClose();
    },
    onError: toastError,
  });
  return (
    <div className="history">
      <div className="history-list" role="group" aria-label="Versions">
        {versions.map((each, index) => (
          <button
            key={each.id}
            type="button"
            className="history-entry"
            aria-pressed={each.id === version.id}
            onClick={() => choose(each)}
          >
            <span className="row">
              <strong>Version {each.number}</strong>
              {index === 0 && <Badge tone="accent">Live</Badge>}
            </span>
            <span className="muted">
              {each.created_by.name}, <Time at={each.created_at} />
            </span>
          </button>
        ))}
        {more}
      </div>
      <div className="stack grow">
        <div className="row">
          <label className="row grow">
            Compare version {before} with
            <select className="input" value={other} onChange={({ target }) => setOther(target.value)}>
              <option value={DRAFT}>the draft</option>
              {versions.map(({ id, number }) => (
                <option key={id} value={String(number)}>
                  version {number}
                </option>
              ))}
            </select>
          </label>
          {!readOnly && (
            <Button icon={RotateCcw} busy={restoring.isPending} onClick={() => restoring.mutate()}>
              Restore version {before}
            </Button>
          )}
        </div>
        <Loaded query={comparison}>
          {(loaded) => <ComparisonView key={`${before} ${other}`} comparison={loaded} />}
        </Loaded>
      </div>
    </div>
  );
}
