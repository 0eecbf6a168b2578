import "./inbox.css";
import { Inbox, Table2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, useLocation, useParams } from "wouter";
import { usePagedList } from "../api/queries";
import { EmptyState, Loaded, LoadMore, PageHeader, Time } from "../ui";
import { ExportButton } from "./ExportButton";
import { FilterBar, NoReviews } from "./FilterBar";
import { useFilters } from "./filters";
import { ReviewPane } from "./review/ReviewPane";
import { ReviewBadges } from "./ReviewBadges";
import { ShortcutsButton, useShortcuts } from "./shortcuts";
import { ReviewTable } from "./table/ReviewTable";
import type { Summary } from "./words";

const NEAR_THE_END = 3;

export default function InboxPage() {
  const { id } = useParams<{ id?: string }>();
  return id === "table" ? <ReviewTable /> : <Triage id={id} />;
}

/** A review leaves the list when it is decided, so its place is remembered. */
function useNeighbours(reviews: Summary[], id: string | undefined) {
  const [last, setLast] = useState({ id, index: 0 });
  const index = reviews.findIndex((review) => review.id === id);
  if (index >= 0 && (last.id !== id || last.index !== index)) setLast({ id, index });
  const place = index >= 0 ? index : last.id === id ? Math.min(last.index, reviews.length) : 0;
  return { previous: reviews[place - 1], following: reviews[index >= 0 ? index + 1 : place], place };
}

function Triage({ id }: { id: string | undefined }) {
  const { filters, hrefOf } = useFilters();
  const [, navigate] = useLocation();
  const list = usePagedList<Summary>("reviews", filters);
  const reviews = list.data ?? [];
  const { previous, following, place } = useNeighbours(reviews, id);
  const next = [...reviews.slice(place), ...reviews].find((review) => review.is_waiting && review.id !== id);
  const panel = useRef<HTMLElement>(null);
  useShortcuts({
    j: () => {
      if (list.hasNextPage && place + NEAR_THE_END >= reviews.length) void list.fetchNextPage({ cancelRefetch: false });
      if (following) navigate(hrefOf(following.id));
    },
    k: () => previous && navigate(hrefOf(previous.id)),
    "/": () => panel.current?.querySelector("input")?.focus(),
  });

  const actions = (
    <>
      <Link href={hrefOf("table")} className="button" title="See the data side by side, and decide many at once">
        <Table2 />
        Table
      </Link>
      <ExportButton />
      <ShortcutsButton />
    </>
  );
  return (
    <div className="inbox" data-reading={Boolean(id)}>
      <section ref={panel} className="inbox-list" aria-label="Reviews">
        <PageHeader title="Inbox" actions={actions} />
        <FilterBar defaultSort="newest" />
        <div className="page-body">
          <Loaded query={list}>
            {() =>
              reviews.length ? (
                reviews.map((review) => (
                  <Item key={review.id} review={review} href={hrefOf(review.id)} isCurrent={review.id === id} />
                ))
              ) : (
                <NoReviews />
              )
            }
          </Loaded>
          <LoadMore list={list} />
        </div>
      </section>
      <div key={id} className="inbox-detail">
        {id ? (
          <ReviewPane id={id} listHref={hrefOf()} nextHref={next && hrefOf(next.id)} />
        ) : (
          reviews.length > 0 && (
            <EmptyState icon={Inbox} title="Choose a review">
              Its question and the facts appear here. Or press <kbd className="inbox-key">J</kbd> to start.
            </EmptyState>
          )
        )}
      </div>
    </div>
  );
}

function Item({ review, href, isCurrent }: { review: Summary; href: string; isCurrent: boolean }) {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isCurrent) link.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  return (
    <Link ref={link} href={href} className="inbox-item" aria-current={isCurrent || undefined}>
      <strong>{review.title}</strong>
      <span className="row muted">
        <span className="grow truncate">{review.workflow_name}</span>
        <Time at={review.closed_at ?? review.created_at} />
      </span>
      <ReviewBadges review={review} />
    </Link>
  );
}
