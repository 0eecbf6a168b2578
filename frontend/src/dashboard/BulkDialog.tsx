import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, withQuery, type Filters } from "../api/client";
import type { Schemas } from "../api/types";
import { Button, Dialog, ErrorNotice, plural, toast } from "../ui";
import { refresh } from "./queries";

type Progress = Schemas["BulkProgress"];

export interface Bulk {
  action: "retry" | "cancel";
  filters: Filters;
  /** Completes "failed runs …". */
  which: string;
}

const WORDS = {
  retry: {
    verb: "Retry",
    done: "Retried",
    runs: "failed runs",
    effect: "Each goes on from the node that failed; finished nodes do not run again.",
  },
  cancel: {
    verb: "Cancel",
    done: "Cancelled",
    runs: "unfinished runs",
    effect: "Their open reviews close. A cancelled run cannot be resumed.",
  },
};

export function BulkDialog({ action, filters, which, onClose }: Bulk & { onClose: () => void }) {
  const words = WORDS[action];
  const [done, setDone] = useState(0);
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);
  // Counted once: what is confirmed is what was shown, not what has come since.
  const preview = useQuery({
    queryKey: ["bulk", action, filters],
    queryFn: () => api.get<Progress>(withQuery("dashboard/bulk/", { action, ...filters })),
    staleTime: Infinity,
    gcTime: 0,
  });
  const apply = useMutation({
    mutationFn: async ({ as_of }: Progress) => {
      let [sum, hasMore] = [done, true];
      while (hasMore && isOpen.current) {
        // oxlint-disable-next-line no-await-in-loop -- each call takes the runs that the last one left
        const step = await api.post<Progress>("dashboard/bulk/", { action, ...filters, as_of });
        setDone((sum += step.done));
        hasMore = step.remaining > 0 && step.done > 0;
      }
      return sum;
    },
    onSuccess: (sum) => {
      toast(`${words.done} ${plural(sum, "run")}`);
      if (isOpen.current) onClose();
    },
    onSettled: refresh,
  });
  const found = preview.data;
  return (
    <Dialog title={`${words.verb} ${words.runs} ${which}`} description={words.effect} onClose={onClose}>
      <p>
        Items of a For each, and runs that another workflow called, are not counted here. To reach them, {action} the
        run that they are part of.
      </p>
      {apply.isPending && <progress className="dash-meter" aria-label="Progress" value={done} max={found?.remaining} />}
      <ErrorNotice error={preview.error ?? apply.error} />
      <div className="dialog-actions">
        <Button onClick={onClose}>{apply.isPending ? "Stop" : "Back"}</Button>
        <Button
          variant={action === "cancel" ? "danger" : "primary"}
          busy={preview.isPending || apply.isPending}
          disabled={!found?.remaining}
          onClick={() => found && apply.mutate(found)}
        >
          {words.verb} {found && plural(found.remaining, "run")}
        </Button>
      </div>
    </Dialog>
  );
}
