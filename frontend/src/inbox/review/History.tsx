import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import type { Review, Schemas } from "../../api/types";
import { Badge, Button, DataView, Dialog, Field, Loaded, Time, toastError } from "../../ui";
import { askedLabel } from "../AskedFields";
import { inWords, outcomeLabel } from "../words";
import { Differences } from "./Differences";
import { useDraft } from "./useDraft";
import { useReviewAction } from "./useReviewAction";

type Entry = Schemas["HistoryEntry"];

const ROUTINE: Entry["action"][] = ["seen", "claimed", "released", "reminded"];

function whatHappened({ action, text, user }: Entry, chosen: string): string {
  const sentences: Partial<Record<Entry["action"], string>> = {
    seen: "opened it",
    claimed: text ? `took it over ${text}` : "claimed it",
    released: user ? "released it" : `The claim was released: ${text}`,
    reassigned: `reassigned it ${text}`,
    commented: "commented",
    reminded: "A reminder was due",
    escalated: `Escalated to ${text}`,
    decided: `chose ${chosen}`,
  };
  return sentences[action] ?? text;
}

export function History({ review }: { review: Review }) {
  const [isFull, setFull] = useState(false);
  const [revision, setRevision] = useState<number>();
  const entries = review.history.filter(({ action }) => isFull || !ROUTINE.includes(action));
  return (
    <section className="review-history" aria-label="History">
      <div className="row">
        <h3 className="section-title grow">History</h3>
        {(isFull || entries.length < review.history.length) && (
          <button type="button" className="review-link" onClick={() => setFull(!isFull)}>
            {isFull ? "Show less" : "Show every step"}
          </button>
        )}
      </div>
      <ol>
        <li className="muted">
          <p>
            Asked · <Time at={review.created_at} />
          </p>
        </li>
        {entries.map((entry, index) => (
          <Step key={index} review={review} entry={entry} onLookBack={setRevision} />
        ))}
      </ol>
      {!review.may.decide && <Composer review={review} />}
      {revision && <EarlierData review={review} revision={revision} onClose={() => setRevision(undefined)} />}
    </section>
  );
}

function Step({ review, entry, onLookBack }: { review: Review; entry: Entry; onLookBack: (revision: number) => void }) {
  const { user, text, revision, action, differences } = entry;
  const decision = review.decisions.find(({ id }) => id === entry.decision);
  const answered = review.asks.filter(({ name }) => (decision?.answers[name] ?? null) !== null);
  const wasEditedSince = review.decisions.some((each) => revision && each.revision >= revision && each.changes.length);
  return (
    <li>
      <p>
        {user && <strong>{user.name} </strong>}
        {whatHappened(
          entry,
          decision ? outcomeLabel(review, decision.outcome) + (decision.in_bulk ? ", in bulk" : "") : "",
        )}
        <span className="muted">
          {" "}
          · <Time at={entry.at} />
        </span>{" "}
        {decision?.counts === false && <Badge>No longer counts</Badge>}{" "}
        {revision && wasEditedSince && (
          <button type="button" className="review-link" onClick={() => onLookBack(revision)}>
            The data they saw
          </button>
        )}
      </p>
      {differences.length > 0 && <Differences differences={differences} />}
      {answered.map((field) => (
        <p key={field.name} className="muted data-text">
          {askedLabel(field)}: {inWords(decision?.answers[field.name])}
        </p>
      ))}
      {text && (action === "commented" || action === "decided") && <p className="review-quote data-text">{text}</p>}
    </li>
  );
}

function EarlierData({ review, revision, onClose }: { review: Review; revision: number; onClose: () => void }) {
  const query = useQuery({
    queryKey: ["review-revision", review.id, revision],
    queryFn: () => api.get<Schemas["ReviewRevision"]>(`reviews/${review.id}/revisions/${revision}/`),
  });
  return (
    <Dialog title="The data they saw" description="It has been edited since." onClose={onClose}>
      <Loaded query={query}>
        {({ data }) => (
          <div>
            <DataView value={data} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

export function PostComment({
  review,
  text,
  onPosted,
  children,
}: {
  review: Review;
  text: string;
  onPosted: () => void;
  children: string;
}) {
  const post = useReviewAction(() => api.post(`reviews/${review.id}/comments/`, { text }), {
    onSuccess: onPosted,
    onError: toastError,
  });
  return (
    text.trim() && (
      <div className="review-post">
        <Button busy={post.isPending} onClick={() => post.mutate()}>
          {children}
        </Button>
      </div>
    )
  );
}

/** It shares the decision form's draft, so a comment is not lost when a colleague decides first. */
function Composer({ review }: { review: Review }) {
  const { draft, change } = useDraft(review.id);
  return (
    <>
      <Field label="Add a comment" hideLabel>
        {(control) => (
          <textarea
            {...control}
            className="input"
            placeholder="Add a comment"
            rows={1}
            maxLength={10_000}
            value={draft.comment}
            onChange={(event) => change({ comment: event.target.value })}
          />
        )}
      </Field>
      <PostComment review={review} text={draft.comment} onPosted={() => change({ comment: "" })}>
        Post the comment
      </PostComment>
    </>
  );
}
