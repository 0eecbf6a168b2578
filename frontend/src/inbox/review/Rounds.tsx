import { Link } from "wouter";
import type { Schemas } from "../../api/types";
import { humanize, Time } from "../../ui";
import { useFilters } from "../filters";
import { Differences } from "./Differences";

export function Rounds({ rounds: { number, earlier, differences } }: { rounds: Schemas["Rounds"] }) {
  const { hrefOf } = useFilters();
  return (
    <section className="card review-rounds" aria-label="Earlier rounds">
      <h3>
        Round {number}: {differences.length ? "what changed since last time" : "nothing has changed since last time"}
      </h3>
      {differences.length > 0 && <Differences differences={differences} />}
      {earlier.map((round) => (
        <div key={round.id} className="review-round">
          <p className="muted">
            <Link href={hrefOf(round.id)}>Round {round.number}</Link> ·{" "}
            {round.decided_by
              ? `${round.decided_by.name} chose ${humanize(round.outcome_label)}`
              : "The deadline passed"}{" "}
            · <Time at={round.closed_at} />
          </p>
          {round.comments.map(({ user, text }, index) => (
            <p key={index} className="review-quote data-text">
              <strong>{user?.name}:</strong> {text}
            </p>
          ))}
        </div>
      ))}
    </section>
  );
}
