import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import type { RunStatus, Schemas } from "../../api/types";
import { Button, DataView, Loaded, Notice, type Tone } from "../../ui";

const WORKING = {
  tone: "success",
  text: "Received. It is being worked on, and you can close this page.",
  poll: 1000,
} as const;
const STATES: Record<RunStatus, { tone: Tone; text: string; poll: number | false }> = {
  queued: WORKING,
  running: WORKING,
  waiting: {
    tone: "success",
    text: "Received. It is waiting for the next step, and you can close this page.",
    poll: 5000,
  },
  succeeded: { tone: "success", text: "Received and done. Thank you.", poll: false },
  failed: {
    tone: "warning",
    text: "Received, but it could not be completed. Your answers are kept. Tell whoever gave you the link.",
    poll: 30_000,
  },
  cancelled: { tone: "warning", text: "Received, but it was then cancelled.", poll: false },
};

interface ReceiptProps {
  secret: string;
  run: string;
  title: string | undefined;
  onAnother: () => void;
}

/** Only reads, so reloading it starts nothing. */
export function Receipt({ secret, run, title, onAnother }: ReceiptProps) {
  const receipt = useQuery({
    queryKey: ["form", secret, run],
    queryFn: () => api.get<Schemas["Receipt"]>(`forms/${secret}/runs/${encodeURIComponent(run)}/`),
    refetchInterval: ({ state }) => (state.data ? STATES[state.data.status].poll : false),
  });
  return (
    <Loaded query={receipt}>
      {({ status, outputs = [] }) => (
        <>
          <h1>{title ?? "Your answers"}</h1>
          <Notice tone={STATES[status].tone}>{STATES[status].text}</Notice>
          {outputs.length > 0 && <DataView value={outputs.length === 1 ? outputs[0] : outputs} />}
          <p className="muted">
            Reference <code>{run}</code>
          </p>
          <Button onClick={onAnother}>Fill in another</Button>
        </>
      )}
    </Loaded>
  );
}
