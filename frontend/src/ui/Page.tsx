import { useEffect, useState, type ReactNode } from "react";
import { Link } from "wouter";
import { Button } from "./Button";
import { formatAgo } from "./format";

interface HeaderProps {
  title: string;
  parent?: { href: string; label: string };
  /** Shown in place of the title, which still names the browser's tab. */
  heading?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, parent, heading, actions }: HeaderProps) {
  useEffect(() => {
    document.title = `${title} · Stepwell`;
  }, [title]);
  return (
    <header className="page-header">
      {parent && (
        <>
          <Link href={parent.href}>{parent.label}</Link>
          <span className="muted" aria-hidden>
            /
          </span>
        </>
      )}
      {heading ?? <h1>{title}</h1>}
      <div className="page-actions row">{actions}</div>
    </header>
  );
}

export function Page({ children, ...header }: HeaderProps & { children: ReactNode }) {
  return (
    <>
      <PageHeader {...header} />
      <div className="page-body">{children}</div>
    </>
  );
}

export function LoadMore({
  list,
}: {
  list: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  if (!list.hasNextPage) return null;
  return (
    <div className="load-more">
      <Button busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}

export function Time({ at }: { at: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(ticking);
  }, []);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {formatAgo(at, now)}
    </time>
  );
}
