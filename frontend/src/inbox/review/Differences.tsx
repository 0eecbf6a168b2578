import type { Schemas } from "../../api/types";
import { inWords, pathLabel } from "../words";

type Difference = Schemas["DataDifference"];

const MOST_LISTED = 100;

function piecesOf({ change, before, after, pieces }: Difference): Difference["pieces"] {
  if (pieces.length) return pieces;
  const removed = { change: "removed", text: inWords(before) } as const;
  const added = { change: "added", text: inWords(after) } as const;
  if (change === "changed") return [removed, { change: "same", text: " → " }, added];
  return [{ change: "same", text: change === "added" ? "Added: " : "Removed: " }, change === "added" ? added : removed];
}

export function Differences({ differences }: { differences: Difference[] }) {
  return (
    <>
      <dl className="data-fields review-differences">
        {differences.map((difference, index) => (
          <div key={index} className="data-field">
            <dt>{pathLabel(difference.path)}</dt>
            <dd className="data-text">
              {piecesOf(difference).map(({ change, text }, at) =>
                change === "same" ? text : change === "added" ? <ins key={at}>{text}</ins> : <del key={at}>{text}</del>,
              )}
            </dd>
          </div>
        ))}
      </dl>
      {differences.length >= MOST_LISTED && (
        <p className="muted">Only the first changes are listed. Check the whole of the data.</p>
      )}
    </>
  );
}
