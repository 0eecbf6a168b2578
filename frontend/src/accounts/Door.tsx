import "./accounts.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { api } from "../api/client";
import { Loading, Logo } from "../ui";

/** The frame of the pages that come before signing in. */
export function Door({ title, lead, children }: { title: string; lead: string; children?: ReactNode }) {
  return (
    <main className="door">
      <Logo />
      <div className="card stack">
        <header>
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </header>
        {children}
      </div>
    </main>
  );
}

export function DeadEnd({ title, lead }: { title: string; lead: string }) {
  return (
    <Door title={title} lead={lead}>
      <Link href="/" className="button">
        Go to sign in
      </Link>
    </Door>
  );
}

/** Checks a one-time link. Its secret is in the fragment, which reaches no server's log. */
export function OneTimeLink<Reply>({
  check,
  children,
}: {
  check: string;
  children: (secret: string, reply: Reply) => ReactNode;
}) {
  const secret = useLocationProperty(() => location.hash.slice(1));
  const { data, error } = useQuery({
    queryKey: [check, secret],
    queryFn: () => api.post<Reply>(check, { secret }),
    staleTime: Infinity,
  });
  if (error)
    return (
      <DeadEnd
        title="This link does not work"
        lead={secret ? error.message : "Part of it is missing. Copy the whole link."}
      />
    );
  return data ? children(secret, data) : <Loading />;
}
