import { useEffect, useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queryClient";
import { follow } from "../api/socket";
import type { RunEvent, Schemas } from "../api/types";
import { advance, NO_PROGRESS, withDeltas, type Delta, type Progress } from "./progress";

/** `polling`: the socket does not open, but plain requests get through. `away`: neither does. */
export type Link = "live" | "polling" | "away";

const REDRAW_MS = 40;
const SILENCE_MS = 10_000;
const POLLING_ENDED_MS = 5000;
const CHANGES_THE_RUN = new Set(["status", "output", "request_info", "usage"]);

interface Listener {
  onProgress: (progress: Progress) => void;
  onLink: (link: Link) => void;
}

function watch(runId: string, { onProgress, onLink }: Listener): () => void {
  let progress = NO_PROGRESS;
  let isStopped = false;
  let isRunStale = false;
  let redraw: number | undefined;
  let pollingEnded: number | undefined;
  let heardAt = Date.now();

  /** At once after a lull, and then at a pace that leaves the page usable in a burst. */
  function show(shown?: Progress) {
    redraw = undefined;
    if (shown === progress) return;
    onProgress(progress);
    if (isRunStale) void queryClient.invalidateQueries({ queryKey: ["runs", runId] });
    isRunStale = false;
    redraw = window.setTimeout(show, REDRAW_MS, progress);
  }

  function take(events: RunEvent[], deltas: Delta[] = []) {
    heardAt = Date.now();
    const next = withDeltas(advance(progress, events), deltas);
    if (isStopped || next === progress) return;
    progress = next;
    isRunStale ||= events.some(({ type }) => CHANGES_THE_RUN.has(type));
    if (redraw === undefined) show();
  }

  async function catchUp() {
    const page = await api.get<Schemas["Events"]>(`runs/${runId}/events/?after=${progress.seq}`);
    take(page.results);
    if (page.next && !isStopped) await catchUp();
  }

  async function poll() {
    window.clearTimeout(pollingEnded);
    const link = await catchUp().then<Link, Link>(
      () => "polling",
      () => "away",
    );
    if (isStopped) return;
    onLink(link);
    pollingEnded = window.setTimeout(onLink, POLLING_ENDED_MS, "live");
  }

  const connect = () =>
    follow<{ events: RunEvent[]; deltas?: Delta[] }>({
      path: () => `/ws/runs/${runId}/?after=${progress.seq}`,
      onFrame: ({ events, deltas }) => take(events, deltas),
      poll,
    });
  let disconnect = connect();

  // A socket that a proxy has dropped without a word looks like a quiet run.
  const watchdog = window.setInterval(async () => {
    if (Date.now() - heardAt < SILENCE_MS) return;
    const before = progress.seq;
    heardAt = Date.now();
    await catchUp().catch(() => undefined); // the next silence tries again
    if (progress.seq === before || isStopped) return;
    disconnect();
    disconnect = connect();
  }, SILENCE_MS / 5);

  return () => {
    isStopped = true;
    disconnect();
    window.clearInterval(watchdog);
    window.clearTimeout(redraw);
    window.clearTimeout(pollingEnded);
  };
}

/** Follows a run's events, and refreshes its queries when its status, waits or outputs change. */
export function useLiveRun(runId: string): { progress: Progress; link: Link } {
  const [shown, setShown] = useState({ runId, progress: NO_PROGRESS });
  const [link, onLink] = useState<Link>("live");
  useEffect(() => watch(runId, { onProgress: (progress) => setShown({ runId, progress }), onLink }), [runId]);
  return { progress: shown.runId === runId ? shown.progress : NO_PROGRESS, link };
}

export const useProgress = (runId: string): Progress => useLiveRun(runId).progress;
