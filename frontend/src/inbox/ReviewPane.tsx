import { ArrowLeft } from "lucide-react";
import { Link } from "wouter";
import { asText } from "../api/json";
import { useMay, useSession } from "../api/queries";
import type { Review } from "../api/types";
import { Badge, DataView, humanize, Notice, Time } from "../ui";
import { DecisionForm } from "./DecisionForm";

export function ReviewPane({ review, nextId }: { review: Review; nextId?: string }) {
  const mayObserve = useMay("observe");
  return (
    <article className="review stack">
      <Link href="/inbox" className="review-back row">
        <ArrowLeft />
        All reviews
      </Link>
      <header>
        <p className="row muted">
          {review.workflow_name}
          {review.is_test && <Badge tone="info">Test: only you see this</Badge>}
        </p>
        <h2>{review.title}</h2>
        <p className="muted">
          Asked <Time at={review.created_at} />
          {mayObserve && (
            <>
              {" "}
              · <Link href={`/runs/${review.run}`}>Open the run</Link>
            </>
          )}
        </p>
      </header>
      {review.status !== "open" && <Closing review={review} nextId={nextId} />}
      {review.instructions && <p className="data-text">{review.instructions}</p>}
      {review.status === "open" ? (
        <DecisionForm key={review.revision} review={review} />
      ) : (
        <div className="card review-data">
          <DataView value={review.data} />
        </div>
      )}
    </article>
  );
}

function Closing({ review, nextId }: { review: Review; nextId?: string }) {
  const userId = useSession().data?.user?.id;
  const next = nextId && (
    <Link href={`/inbox/${nextId}`} className="button">
      Next review
    </Link>
  );
  if (!review.decided_by) {
    return (
      <Notice tone="neutral" actions={next}>
        No answer is needed: the run {review.status === "failed" ? "failed" : "was cancelled"}.
      </Notice>
    );
  }
  const isMine = review.decided_by.id === userId;
  const decision = review.decisions.at(-1);
  return (
    <Notice tone={isMine ? "success" : "info"} actions={next}>
      <p>
        <strong>
          {isMine ? "You" : review.decided_by.name} decided: {humanize(review.outcome ?? "")}
        </strong>
        {review.closed_at && (
          <span className="muted">
            {" "}
            · <Time at={review.closed_at} />
          </span>
        )}
      </p>
      {decision?.changes.map(({ field, before, after }) => (
        <p key={field}>
          {humanize(field ?? "value")} was changed
          {typeof after !== "object" && ` from ${asText(before ?? "") || "empty"} to ${asText(after) || "empty"}`}.
        </p>
      ))}
      {decision?.comment && <p className="data-text">“{decision.comment}”</p>}
    </Notice>
  );
}
