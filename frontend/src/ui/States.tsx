import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import { Button } from "./Button";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps) {
  return (
    <div className="empty">
      <div className="empty-icon">
        <Icon />
      </div>
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="empty loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. Data that has arrived stays on show when a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <EmptyState
      icon={TriangleAlert}
      title="This could not be loaded"
      action={<Button onClick={() => query.refetch()}>Try again</Button>}
    >
      {query.error.message}
    </EmptyState>
  );
}

const NOTICE_ICONS: Partial<Record<Tone, LucideIcon>> = {
  danger: CircleAlert,
  warning: TriangleAlert,
  success: CircleCheck,
};

export function Notice({
  tone = "info",
  icon,
  actions,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const Icon = icon ?? NOTICE_ICONS[tone] ?? Info;
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="danger">{error.message}</Notice>;
}
