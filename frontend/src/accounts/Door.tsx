import "./accounts.css";
import type { ReactNode } from "react";
import { Logo } from "../ui";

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
