import { Users } from "lucide-react";
import { Link } from "wouter";
import type { Review } from "../../api/types";
import { Notice, Time } from "../../ui";
import { useMyId } from "../ReviewBadges";
import { outcomeLabel } from "../words";

const WHY_CLOSED = {
  timed_out: "The deadline passed before this was decided.",
  withdrawn: "No answer is needed: the run went on without one.",
  cancelled: "No answer is needed: the run was cancelled.",
  failed: "No answer is needed for now: the run failed.",
};

/** Where the review stands: decided, closed, out of this person's hands, or part of the way to its quorum. */
export function Standing({ review, nextHref }: { review: Review; nextHref?: string }) {
  const myId = useMyId();
  const { status, decided_by: decider, closed_at: closedAt } = review;
  const next = nextHref && (
    <Link href={nextHref} className="button">
      Next review
    </Link>
  );
  const who = ({ id, name }: { id: number; name: string }) => (id === myId ? "You" : name);
  if (status === "decided") {
    return (
      <Notice tone={decider?.id === myId ? "success" : "info"} actions={next}>
        <strong>
          {decider && who(decider)} decided: {outcomeLabel(review, review.outcome ?? "")}
        </strong>
        {closedAt && (
          <span className="muted">
            {" "}
            · <Time at={closedAt} />
          </span>
        )}
      </Notice>
    );
  }
  if (status !== "open")
    return (
      <Notice tone="neutral" actions={next}>
        {WHY_CLOSED[status]}
      </Notice>
    );

  const votes = review.decisions.filter(({ counts }) => counts);
  const hasVoted = votes.some(({ user }) => user.id === myId);
  const wasReset = !hasVoted && review.decisions.some(({ user }) => user.id === myId);
  const vetoes = review.choices.filter(({ veto }) => veto).map(({ name }) => outcomeLabel(review, name));
  return (
    <>
      {!review.may.decide && (
        <Notice tone="neutral" actions={next}>
          {review.may.why_not}
        </Notice>
      )}
      {review.quorum > 1 && (
        <Notice tone={hasVoted ? "success" : "info"} icon={Users} actions={hasVoted && review.may.decide && next}>
          <p>
            <strong>{review.quorum} people must agree.</strong>{" "}
            {vetoes.length > 0 && `For “${vetoes.join("” or “")}”, one is enough.`}
          </p>
          {review.choices.map(({ name }) => {
            const voters = votes.filter(({ outcome }) => outcome === name).map(({ user }) => who(user));
            return (
              voters.length > 0 && (
                <p key={name}>
                  {voters.join(", ")} chose {outcomeLabel(review, name)} ({voters.length} of {review.quorum}).
                </p>
              )
            );
          })}
          {wasReset && <p>The data was edited after you chose, so please choose again.</p>}
        </Notice>
      )}
    </>
  );
}
