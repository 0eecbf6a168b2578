import { useEffect, useRef, useState, type ReactNode } from "react";
import { asText } from "../api/json";
import { Button, formatDuration, plural, StatusIcon } from "../ui";
import { LongText } from "./DataTree";
import { formatSpan, formatTokens } from "./describe";
import { earlierAttempts, isOfStep, stepsOf, usageOf } from "./history";
import { detail, type Visit } from "./progress";

const AT_ONCE = 50;
const NOT_LOGGED = /^(executor_|request_|usage$|output$)/;

export function VisitHistory({ visit }: { visit: Visit }) {
  const logs = visit.history.filter((event) => !NOT_LOGGED.test(event.type) && !isOfStep(event));
  return (
    <>
      <Listing title="Earlier attempts" items={earlierAttempts(visit)}>
        {({ message, delay }, index) => (
          <>
            <div className="row">
              <StatusIcon status="failed" />
              <strong className="grow">Attempt {index + 1}</strong>
              {delay !== undefined && <span className="muted">again after {formatDuration(delay)}</span>}
            </div>
            <LongText text={message} />
          </>
        )}
      </Listing>
      <Listing title="Steps" items={stepsOf(visit)}>
        {({ name, status, from, to, notes }) => (
          <>
            <div className="row">
              <StatusIcon status={status} />
              <span className="grow truncate">{name}</span>
              {to !== undefined && <span className="muted">{formatSpan(to - from)}</span>}
            </div>
            {notes.length > 0 && <StepNote text={notes.join("\n").trimEnd()} />}
          </>
        )}
      </Listing>
      <Listing title="Log" items={logs}>
        {(event) => (
          <pre className="log-line">
            <span className="muted">{formatSpan(event.at - visit.input.at)}</span>
            <LongText text={detail(event, "text") ?? `${event.type}: ${asText(event.data)}`} />
          </pre>
        )}
      </Listing>
      <Listing title="Tokens" items={usageOf(visit.history)}>
        {({ model, calls, input, output }) => (
          <>
            <strong>{model}</strong> <span className="muted">· {plural(calls, "call")}</span>
            <p>{formatTokens(input, output)}</p>
          </>
        )}
      </Listing>
    </>
  );
}

/** A traceback is folded up behind its last line. */
function StepNote({ text }: { text: string }) {
  if (!text.includes("\n")) return <pre className="muted data-text">{text}</pre>;
  return (
    <details className="step-note muted">
      <summary>{text.slice(text.lastIndexOf("\n") + 1)}</summary>
      <pre className="data-text">{text}</pre>
    </details>
  );
}

interface ListingProps<Item> {
  title: string;
  items: Item[];
  children: (item: Item, index: number) => ReactNode;
}

/** A long list shows its end, where a failure is. */
function Listing<Item>({ title, items, children }: ListingProps<Item>) {
  const [limit, setLimit] = useState(AT_ONCE);
  if (!items.length) return null;
  const first = Math.max(items.length - limit, 0);
  return (
    <section className="run-section" aria-label={title}>
      <h3 className="section-title">{title}</h3>
      {first > 0 && <Button onClick={() => setLimit(limit * 5)}>Show earlier ({first.toLocaleString()} hidden)</Button>}
      <ol className="run-listing">
        {[...items.entries()].slice(first).map(([index, item]) => (
          <li key={index}>{children(item, index)}</li>
        ))}
      </ol>
    </section>
  );
}

/** Follows the text's end, unless the reader has scrolled away from it. */
export function Streamed({ title, text }: { title: string; text: string }) {
  const box = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useEffect(() => {
    if (text && isFollowing.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <div className="run-section">
      <h3 className="section-title">{title}</h3>
      <div
        ref={box}
        className="streamed data-text"
        role="log"
        aria-live="off"
        aria-label={title}
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isFollowing.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {text}
      </div>
    </div>
  );
}
