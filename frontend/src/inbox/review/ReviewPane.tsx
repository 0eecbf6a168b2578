import "./review.css";
import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Lock } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { api, ApiError } from "../../api/client";
import { useMay } from "../../api/queries";
import type { Review } from "../../api/types";
import { EmptyState, Loaded, toast } from "../../ui";
import { askedLabel } from "../AskedFields";
import { ReviewBadges } from "../ReviewBadges";
import { choiceLabel, type Choice } from "../words";
import { DecisionForm } from "./DecisionForm";
import { Handling } from "./Handling";
import { History } from "./History";
import { ReviewData } from "./ReviewData";
import { Rounds } from "./Rounds";
import { Standing } from "./Standing";

interface Exits {
  listHref: string;
  nextHref: string | undefined;
}

export function ReviewPane({ id, ...exits }: Exits & { id: string }) {
  // Not kept once it is left: an old copy must never stand in while the present one loads.
  const query = useQuery({ queryKey: ["reviews", id], queryFn: () => api.get<Review>(`reviews/${id}/`), gcTime: 0 });
  if (query.error instanceof ApiError && query.error.status === 404) {
    return (
      <EmptyState
        icon={Lock}
        title="This review is not with you"
        action={
          <Link href={exits.listHref} className="button">
            Back to the inbox
          </Link>
        }
      >
        It may have been given to someone else.
      </EmptyState>
    );
  }
  return <Loaded query={query}>{(review) => <LoadedReview review={review} {...exits} />}</Loaded>;
}

function assigneesOf({ assignees, is_test }: Review): string {
  if (is_test) return "A test, which only you see";
  const names = assignees ? [...assignees.groups, ...assignees.people].map(({ name }) => name) : ["any reviewer"];
  return `For ${names.join(", ") || "a deleted group"}`;
}

function LoadedReview({ review, listHref, nextHref }: Exits & { review: Review }) {
  const { id, revision } = review;
  // Not in the form, which is gone while a colleague holds the claim.
  const [readRevision, setReadRevision] = useState(revision);
  const mayObserve = useMay("observe");
  const [, navigate] = useLocation();
  const article = useRef<HTMLElement>(null);
  useEffect(() => article.current?.focus({ preventScroll: true }), []);
  useEffect(() => {
    // Only the history depends on this, and a decision records its revision anyway.
    api.post(`reviews/${id}/seen/`, { revision }).catch(() => {});
  }, [id, revision]);

  function afterDeciding(choice: Choice, byKeyboard: boolean) {
    if (!article.current) return; // they have moved on by themselves
    // A pointer stays on this review, so that a double click cannot land on the next one's button.
    if (byKeyboard && nextHref) {
      toast(`${choiceLabel(choice)}: ${review.title}`);
      navigate(nextHref);
    } else article.current.scrollIntoView();
  }

  const answered = review.asks.filter(({ name }) => (review.answers[name] ?? null) !== null);
  return (
    <article ref={article} className="review stack" tabIndex={-1} aria-label={review.title}>
      <header>
        <div className="row review-top">
          <Link href={listHref} className="review-back row">
            <ArrowLeft />
            Inbox
          </Link>
          <span className="muted grow truncate">{review.workflow_name}</span>
          <Handling review={review} onReassigned={() => navigate(listHref)} />
        </div>
        <h2>{review.title}</h2>
        <div className="row review-about">
          <span className="muted">
            {assigneesOf(review)}
            {mayObserve && (
              <>
                {" "}
                · <Link href={`/runs/${review.run}`}>Open the run</Link>
              </>
            )}
          </span>
          {review.status === "open" && <ReviewBadges review={review} />}
        </div>
      </header>
      <Standing review={review} nextHref={nextHref} />
      {review.instructions_html && (
        // oxlint-disable-next-line react/no-danger -- the server renders it from Markdown with raw HTML turned off
        <div className="review-instructions" dangerouslySetInnerHTML={{ __html: review.instructions_html }} />
      )}
      {review.rounds && <Rounds rounds={review.rounds} />}
      {review.may.decide ? (
        <DecisionForm
          review={review}
          readRevision={readRevision}
          onRead={() => setReadRevision(revision)}
          onDecided={afterDeciding}
        >
          <History review={review} />
        </DecisionForm>
      ) : (
        <>
          <ReviewData value={review.data} />
          <ReviewData value={review.facts} />
          <ReviewData
            value={Object.fromEntries(answered.map((field) => [askedLabel(field), review.answers[field.name]]))}
          />
          <History review={review} />
        </>
      )}
    </article>
  );
}
