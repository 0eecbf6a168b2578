import { useEffect, useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queryClient";
import { follow } from "../api/socket";
import type { RunEvent, Schemas } from "../api/types";
import { advance, NO_PROGRESS, type Progress } from "./progress";

/** Follows a run's events, and refreshes its query when its status or outputs change. */
export function useProgress(runId: string): Progress {
  const [shown, setShown] = useState(NO_PROGRESS);
  useEffect(() => {
    let progress = NO_PROGRESS;
    function take(events: RunEvent[]) {
      progress = advance(progress, events);
      setShown(progress);
      if (events.some(({ type }) => type === "status" || type === "output"))
        void queryClient.invalidateQueries({ queryKey: ["runs", runId] });
    }
    async function poll() {
      const page = await api.get<Schemas["Events"]>(`runs/${runId}/events/?after=${progress.seq}`);
      take(page.results);
      if (page.next) await poll();
    }
    return follow<{ events: RunEvent[] }>({
      path: () => `/ws/runs/${runId}/?after=${progress.seq}`,
      onFrame: (frame) => take(frame.events),
      poll,
    });
  }, [runId]);
  return shown;
}
