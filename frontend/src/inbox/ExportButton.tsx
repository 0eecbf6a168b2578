import { Download } from "lucide-react";
import { useState } from "react";
import { queryOf } from "../api/client";
import { Dialog, Field, IconButton } from "../ui";
import { useFilters, VIEWS } from "./filters";

export function ExportButton() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Download} label="Export" onClick={() => setOpen(true)} />
      {isOpen && <ExportDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** The start of a day where the reader is. */
function midnight(day: string, daysLater: number): string {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toJSON() ?? "";
}

function ExportDialog({ onClose }: { onClose: () => void }) {
  const { filters, isNarrowed } = useFilters();
  const [wanted, setWanted] = useState({ view: "done", rows: "reviews", first: "", last: "" });
  const { first, last, ...chosen } = wanted;
  const query = queryOf({ ...filters, ...chosen, since: midnight(first, 0), until: midnight(last, 1) });
  const bind = (name: keyof typeof wanted) => ({
    className: "input",
    value: wanted[name],
    onChange: ({ target }: { target: { value: string } }) => setWanted({ ...wanted, [name]: target.value }),
  });
  return (
    <Dialog
      title="Export reviews"
      description={`A CSV file that opens in any spreadsheet.${isNarrowed ? " Your search and filters apply." : ""}`}
      onClose={onClose}
    >
      <Field label="Which reviews">
        {(control) => (
          <select {...control} {...bind("view")}>
            <option value="done">{VIEWS.done}</option>
            {filters.view !== "done" && <option value={filters.view}>{VIEWS[filters.view]}</option>}
            <option value="">Open and done</option>
          </select>
        )}
      </Field>
      <div className="inbox-dates">
        <Field label="Asked from (optional)">
          {(control) => <input {...control} {...bind("first")} type="date" />}
        </Field>
        <Field label="Up to and including">{(control) => <input {...control} {...bind("last")} type="date" />}</Field>
      </div>
      <Field label="One line for">
        {(control) => (
          <select {...control} {...bind("rows")}>
            <option value="reviews">Each review, with its data and decision</option>
            <option value="history">Each step: who saw, changed and decided</option>
          </select>
        )}
      </Field>
      <div className="dialog-actions">
        <a className="button" data-variant="primary" download href={`/api/reviews/export/?${query}`}>
          <Download />
          Download CSV
        </a>
      </div>
    </Dialog>
  );
}
