import { useEffect, type ReactNode } from "react";
import { Link } from "wouter";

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
