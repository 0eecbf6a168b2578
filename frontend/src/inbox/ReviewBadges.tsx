import { Clock, Flag, Hand } from "lucide-react";
import { useSession } from "../api/queries";
import { Badge, useNow } from "../ui";
import { closingLabel, PRIORITIES, timeLeft, type Summary } from "./words";

const SOON_MS = 4 * 3_600_000;

export const useMyId = () => useSession().data?.user?.id;

function Due({ at }: { at: string }) {
  const left = Date.parse(at) - useNow(20_000);
  return (
    <Badge tone={left < SOON_MS ? "warning" : "neutral"}>
      <Clock />
      <time dateTime={at} title={new Date(at).toLocaleString()}>
        {timeLeft(left)}
      </time>
    </Badge>
  );
}

export function ReviewBadges({ review }: { review: Summary }) {
  const myId = useMyId();
  const { status, priority, claimed_by: claimer } = review;
  const isOpen = status === "open";
  return (
    <span className="review-badges">
      {review.is_test && <Badge tone="info">Test</Badge>}
      {!isOpen && <Badge tone={status === "decided" ? "accent" : "neutral"}>{closingLabel(review)}</Badge>}
      {isOpen && priority !== "normal" && (
        <Badge tone={priority === "urgent" ? "danger" : priority === "high" ? "warning" : "neutral"}>
          <Flag />
          {PRIORITIES[priority]}
        </Badge>
      )}
      {isOpen && review.due_at && <Due at={review.due_at} />}
      {claimer && (
        <Badge tone="info">
          <Hand />
          Claimed by {claimer.id === myId ? "you" : claimer.name}
        </Badge>
      )}
    </span>
  );
}
