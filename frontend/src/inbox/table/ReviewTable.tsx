import "./table.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { List, X } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { api, queryOf } from "../../api/client";
import { isNumber } from "../../api/json";
import { Button, IconButton, Loaded, Notice, PageHeader, plural } from "../../ui";
import { ExportButton } from "../ExportButton";
import { FilterBar, NoReviews } from "../FilterBar";
import { useFilters } from "../filters";
import { choiceLabel, type Choice } from "../words";
import { BulkDialog, type BulkReport } from "./BulkDialog";
import { cellsOf, sharedChoices, whyNotSelectable, type Row } from "./columns";
import { TableRow } from "./TableRow";
import { useSelection } from "./useSelection";

const MOST_ROWS = 500;
const NO_ROWS: Row[] = [];

export function ReviewTable() {
  const { filters, hrefOf } = useFilters();
  // The oldest come first, so that rows do not move while new ones arrive.
  const defaultSort = filters.view === "done" ? "newest" : "oldest";
  const sort = filters.sort || (defaultSort === "oldest" ? defaultSort : "");
  const query = useQuery({
    queryKey: ["reviews", "table", filters],
    queryFn: () =>
      api.get<{ results: Row[]; next: string | null }>(
        `reviews/table/?${queryOf({ ...filters, sort, limit: String(MOST_ROWS) })}`,
      ),
    placeholderData: keepPreviousData,
  });
  const rows = query.data?.results ?? NO_ROWS;
  const { selectable, headings, numeric } = useMemo(() => {
    const cells = rows.flatMap((row) => [...cellsOf(row)]);
    return {
      selectable: rows.filter((row) => whyNotSelectable(row) === undefined),
      headings: [...new Set(cells.map(([heading]) => heading))],
      numeric: new Set(cells.filter(([, value]) => isNumber(value)).map(([heading]) => heading)),
    };
  }, [rows]);
  const { selected, has, toggle, select } = useSelection(selectable);
  const [asked, setAsked] = useState<{ choice: Choice; rows: Row[] }>();
  const [report, setReport] = useState<BulkReport>();
  const choices = sharedChoices(selected);
  const isAll = selected.length > 0 && selected.length === selectable.length;

  function finish(done: BulkReport) {
    setReport(done);
    setAsked(undefined);
    select([]);
  }

  const actions = (
    <>
      <Link href={hrefOf()} className="button">
        <List />
        List
      </Link>
      <ExportButton />
    </>
  );
  return (
    <div className="review-table">
      <PageHeader title="Inbox" actions={actions} />
      <FilterBar defaultSort={defaultSort} />
      {report && <Report report={report} onClose={() => setReport(undefined)} />}
      <div className="page-body">
        <Loaded query={query}>
          {({ next }) =>
            rows.length ? (
              <table className="table">
                <thead>
                  <tr>
                    <td className="review-table-check">
                      {selectable.length > 0 && (
                        <label>
                          <input
                            type="checkbox"
                            aria-label="Select all"
                            checked={isAll}
                            onChange={() => select(isAll ? [] : selectable)}
                          />
                        </label>
                      )}
                    </td>
                    <th>Question</th>
                    {headings.map((heading) => (
                      <th key={heading} data-number={numeric.has(heading)}>
                        {heading}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row) => (
                    <TableRow
                      key={row.id}
                      row={row}
                      headings={headings}
                      href={hrefOf(row.id)}
                      isSelected={has(row)}
                      onToggle={toggle}
                    />
                  ))}
                </tbody>
                {next && (
                  <caption className="muted">
                    These are the first {MOST_ROWS}. Decide them, or search and filter, to see the rest.
                  </caption>
                )}
              </table>
            ) : (
              <NoReviews />
            )
          }
        </Loaded>
      </div>
      {selectable.length > 0 && (
        <div className="review-table-bar row">
          <strong role="status">
            {selected.length ? `${selected.length} of ${rows.length} selected` : "Tick reviews to decide them together"}
          </strong>
          {selected.length > 0 && !choices.length && (
            <span className="muted">These have no outcome in common. Filter by workflow.</span>
          )}
          {choices.map((choice, index) => (
            <Button
              key={choice.name}
              variant={index ? "secondary" : "primary"}
              onClick={() => setAsked({ choice, rows: selected })}
            >
              {choiceLabel(choice)}
            </Button>
          ))}
        </div>
      )}
      {asked && <BulkDialog {...asked} onClose={() => setAsked(undefined)} onDone={finish} />}
    </div>
  );
}

function Report({ report: { choice, accepted, refused }, onClose }: { report: BulkReport; onClose: () => void }) {
  const { hrefOf } = useFilters();
  return (
    <Notice
      tone={refused.length ? "warning" : "success"}
      actions={<IconButton icon={X} label="Dismiss" onClick={onClose} />}
    >
      <strong>
        You chose {choiceLabel(choice)} for {plural(accepted.length, "review")}.
      </strong>{" "}
      {!choice.veto &&
        accepted.some(({ quorum }) => quorum > 1) &&
        "Those that need several people stay open until enough agree. "}
      {refused.length > 0 && `${plural(refused.length, "review")} could not be decided:`}
      <ul>
        {refused.map(({ row, detail }) => (
          <li key={row.id}>
            <Link href={hrefOf(row.id)}>{row.title}</Link>: {detail}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
