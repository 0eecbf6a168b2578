import { useEffect, useMemo, useRef, useState } from "react";
import { STATUSES, StatusIcon, useNow } from "../ui";
import { formatSpan, titleIn, type Titles } from "./describe";
import type { Stint, Superstep } from "./progress";

const ROW_HEIGHT = 26; // as in timeline.css
const ROWS_DRAWN = 40;
const ROWS_ABOVE = 10;
const SHORTEST_AXIS = 0.02; // seconds; a shorter one would draw the clock's rounding as bars

export interface TimelineProps {
  supersteps: readonly Superstep[];
  titles: Titles;
  /** The index of the superstep on show; undefined follows the run. */
  at: number | undefined;
  onScrub: (index: number | undefined) => void;
  selectedKey: string | undefined;
  onSelect: (nodeId: string, visitKey: string) => void;
}

interface Row {
  index: number;
  superstep: Superstep;
  stint: Stint | undefined;
  isFirst: boolean;
  /** Working time before its superstep. Waits are left out, or one of a day would flatten every bar. */
  offset: number;
}

function rowsOf(supersteps: readonly Superstep[], now: number) {
  const rows: Row[] = [];
  let offset = 0;
  for (const [index, superstep] of supersteps.entries()) {
    const stints = superstep.stints.size ? [...superstep.stints.values()] : [undefined];
    for (const stint of stints) rows.push({ index, superstep, stint, isFirst: stint === stints[0], offset });
    offset += Math.max((superstep.to ?? now) - superstep.from, 0);
  }
  return { rows, total: Math.max(offset, SHORTEST_AXIS) };
}

/** Draws only the rows in view, since a run may have tens of thousands. */
export function TimelineRows({ supersteps, titles, at, onScrub, selectedKey, onSelect }: TimelineProps) {
  const isWorking = supersteps.length > 0 && supersteps.at(-1)?.to === undefined;
  const now = useNow(isWorking ? 250 : undefined) / 1000;
  const { rows, total } = useMemo(() => rowsOf(supersteps, now), [supersteps, now]);
  const [firstInView, setFirstInView] = useState(0);
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);

  const wanted = at === undefined ? undefined : rows.findIndex(({ index }) => index === at);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const top = (wanted ?? rows.length) * ROW_HEIGHT;
    const isInView = top >= element.scrollTop && top + ROW_HEIGHT <= element.scrollTop + element.clientHeight;
    if (wanted === undefined ? isAtEnd.current : !isInView) element.scrollTop = top - element.clientHeight / 2;
  }, [wanted, rows.length]);

  const first = Math.max(firstInView - ROWS_ABOVE, 0);
  const share = (seconds: number) => `${(100 * Math.max(seconds, 0)) / total}%`;
  return (
    <div
      ref={box}
      className="timeline-rows"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < ROW_HEIGHT;
        setFirstInView(Math.floor(scrollTop / ROW_HEIGHT));
      }}
    >
      {!rows.length && <p className="muted timeline-empty">Nothing has run yet.</p>}
      <ol style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {rows.slice(first, first + ROWS_DRAWN).map(({ index, superstep, stint, isFirst, offset }) => {
          const { number, from, to = now } = superstep;
          const seconds = stint ? Math.max((stint.to ?? now) - stint.from, 0) : 0;
          return (
            <li
              key={`${index} ${stint?.key}`}
              data-first={isFirst}
              data-later={index > (at ?? index)}
              data-current={index === at}
            >
              {isFirst ? (
                <button
                  type="button"
                  className="timeline-superstep"
                  title="Show the run as it was after this superstep"
                  onClick={() => onScrub(index)}
                >
                  <span>
                    {supersteps[index - 1]?.number === number ? "Again" : "Superstep"} {number}
                  </span>
                  <span>{formatSpan(to - from)}</span>
                </button>
              ) : (
                <span />
              )}
              {stint && (
                <button
                  type="button"
                  className="timeline-stint"
                  aria-current={stint.key === selectedKey}
                  onClick={() => {
                    if (index > (at ?? index)) onScrub(index);
                    onSelect(stint.node, stint.key);
                  }}
                >
                  <StatusIcon status={stint.status} />
                  <span className="truncate">
                    {titleIn(titles, stint.node)}
                    {stint.waitedSince !== undefined && (
                      <span className="muted"> after {formatSpan(stint.from - stint.waitedSince)} of waiting</span>
                    )}
                  </span>
                  <span className="timeline-track">
                    <span
                      data-tone={STATUSES[stint.status].tone}
                      style={{ left: share(offset + stint.from - from), width: share(seconds) }}
                    />
                  </span>
                  <span className="muted">{formatSpan(seconds)}</span>
                </button>
              )}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
