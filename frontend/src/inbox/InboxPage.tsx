import "./inbox.css";
import { useQuery } from "@tanstack/react-query";
import { CheckCheck, Inbox } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { api } from "../api/client";
import { usePagedList } from "../api/queries";
import type { Review, Schemas } from "../api/types";
import { Badge, EmptyState, humanize, Loaded, LoadMore, Page, Segmented, Time } from "../ui";
import { ReviewPane } from "./ReviewPane";

type Summary = Schemas["ReviewSummary"];

export default function InboxPage() {
  const { id } = useParams<{ id?: string }>();
  const [status, setStatus] = useState<"open" | "closed">("open");
  const list = usePagedList<Summary>("reviews", { status });
  const next = list.data?.find((review) => review.status === "open" && review.id !== id);
  return (
    <div className="inbox" data-reading={Boolean(id)}>
      <section className="inbox-list" aria-label="Reviews">
        <Page
          title="Inbox"
          actions={
            <Segmented label="Show" value={status} onChange={setStatus} options={{ open: "Open", closed: "Done" }} />
          }
        >
          <Loaded query={list}>
            {(reviews) =>
              reviews.length ? (
                reviews.map((review) => <Item key={review.id} review={review} isCurrent={review.id === id} />)
              ) : status === "open" ? (
                <EmptyState icon={CheckCheck} title="Nothing is waiting for you">
                  New reviews appear here as soon as they are asked.
                </EmptyState>
              ) : (
                <EmptyState icon={Inbox} title="Nothing is done yet">
                  Reviews are kept here once they are decided.
                </EmptyState>
              )
            }
          </Loaded>
          <LoadMore list={list} />
        </Page>
      </section>
      <div className="inbox-detail">
        {id ? (
          <Detail key={id} id={id} nextId={next?.id} />
        ) : (
          Boolean(list.data?.length) && (
            <EmptyState icon={Inbox} title="Choose a review">
              Its question and the facts appear here.
            </EmptyState>
          )
        )}
      </div>
    </div>
  );
}

function Item({ review, isCurrent }: { review: Summary; isCurrent: boolean }) {
  return (
    <Link href={`/inbox/${review.id}`} className="inbox-item" aria-current={isCurrent || undefined}>
      <span className="row">
        <strong className="grow truncate">{review.title}</strong>
        {review.is_test && <Badge tone="info">Test</Badge>}
        {review.status !== "open" && <Badge>{review.outcome ? humanize(review.outcome) : "Closed"}</Badge>}
      </span>
      <span className="row muted">
        <span className="grow truncate">{review.workflow_name}</span>
        <Time at={review.created_at} />
      </span>
    </Link>
  );
}

function Detail({ id, nextId }: { id: string; nextId?: string }) {
  const query = useQuery({ queryKey: ["reviews", id], queryFn: () => api.get<Review>(`reviews/${id}/`) });
  return <Loaded query={query}>{(review) => <ReviewPane review={review} nextId={nextId} />}</Loaded>;
}
