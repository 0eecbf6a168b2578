import { useQuery } from "@tanstack/react-query";
import { CirclePause } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useMay } from "../api/queries";
import type { Review, RunEvent } from "../api/types";
import { formatMoment, Notice, plural } from "../ui";
import { useChildRuns } from "./ChildRuns";
import { detail } from "./progress";

interface WaitProps {
  runId: string;
  /** Its `request_info` event. */
  wait: RunEvent;
  title: string;
  dueAt?: string | null;
  onOpen: () => void;
}

export function WaitNotice(props: WaitProps) {
  const { wait, dueAt } = props;
  const [kind, seconds, url] = ["kind", "seconds", "url"].map((key) => detail(wait, key));
  if (kind === "review") return <ReviewWait {...props} />;
  if (kind === "children") return <ChildrenWait {...props} />;
  if (typeof seconds === "number")
    return <Waiting {...props} heading={`Waiting until ${formatMoment(dueAt ?? (wait.at + seconds) * 1000)}`} />;
  return (
    <Waiting {...props} heading={`Waiting for a ${String(kind)}`}>
      {typeof url === "string" && <code>{url}</code>}
      {dueAt && <p>Gives up at {formatMoment(dueAt)}</p>}
    </Waiting>
  );
}

function Waiting({ heading, title, onOpen, children }: WaitProps & { heading: string; children?: ReactNode }) {
  return (
    <Notice tone="warning" icon={CirclePause}>
      <strong>{heading}</strong> at{" "}
      <button type="button" className="text-button" onClick={onOpen}>
        {title}
      </button>
      <div>{children}</div>
    </Notice>
  );
}

/** Only the inbox knows the deadline, and whether this person may see the review. */
function ReviewWait(props: WaitProps) {
  const id = String(detail(props.wait, "wait"));
  const { data: review } = useQuery({
    queryKey: ["reviews", "of-a-run", id],
    queryFn: () => api.get<Review>(`reviews/${id}/`),
    enabled: useMay("review"),
  });
  return (
    <Waiting {...props} heading="Waiting for a review">
      <p>{String(detail(props.wait, "title") ?? "")}</p>
      {review?.due_at && <p>Due {formatMoment(review.due_at)}</p>}
      {review && <Link href={`/inbox/${id}`}>Open the review</Link>}
    </Waiting>
  );
}

function ChildrenWait(props: WaitProps) {
  const { runId, wait, dueAt } = props;
  const { counts = [] } = useChildRuns(runId, wait.visit).data ?? {};
  return (
    <Waiting {...props} heading={`Waiting for ${plural(Number(detail(wait, "runs")), "child run")}`}>
      <p>{counts.map(({ text }) => text).join(", ")}</p>
      {dueAt && <p>Gives up at {formatMoment(dueAt)}</p>}
    </Waiting>
  );
}
