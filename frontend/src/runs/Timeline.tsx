import "./timeline.css";
import { ChevronDown, ChevronUp, SkipBack, SkipForward } from "lucide-react";
import { memo, useState } from "react";
import { Button, IconButton, plural } from "../ui";
import { TimelineRows, type TimelineProps } from "./TimelineRows";

export const Timeline = memo(function Timeline(props: TimelineProps) {
  const { supersteps, at, onScrub } = props;
  const [isOpen, setOpen] = useState(() => innerWidth > 760);
  const last = supersteps.length - 1;
  const index = at ?? last;
  const scrub = (to = last) => onScrub(to >= last ? undefined : Math.max(to, 0));
  const count = supersteps.at(-1)?.number ?? 0;
  const place = at === undefined ? plural(count, "superstep") : `After superstep ${supersteps[at]?.number} of ${count}`;
  return (
    <section className="timeline" aria-label="Timeline">
      <div className="timeline-bar row">
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? "Hide the list" : "Show the list"}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        />
        <h2 className="timeline-place">{place}</h2>
        <IconButton icon={SkipBack} label="Step back" disabled={index <= 0} onClick={() => scrub(index - 1)} />
        <input
          className="grow"
          type="range"
          aria-label="Superstep"
          aria-valuetext={place}
          min={0}
          max={Math.max(last, 0)}
          value={Math.max(index, 0)}
          disabled={last < 1}
          onChange={(event) => scrub(event.target.valueAsNumber)}
        />
        <IconButton icon={SkipForward} label="Step on" disabled={at === undefined} onClick={() => scrub(index + 1)} />
        <Button
          variant={at === undefined ? "quiet" : "primary"}
          disabled={at === undefined}
          onClick={() => scrub(last)}
        >
          Latest
        </Button>
      </div>
      {isOpen && <TimelineRows {...props} onScrub={scrub} />}
    </section>
  );
});
