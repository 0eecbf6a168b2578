import { memo } from "react";
import { Link } from "wouter";
import { isNumber } from "../../api/json";
import { ReviewBadges } from "../ReviewBadges";
import { inWords } from "../words";
import { cellsOf, whyNotSelectable, type Row } from "./columns";

interface TableRowProps {
  row: Row;
  headings: string[];
  href: string;
  isSelected: boolean;
  onToggle: (row: Row, asRange: boolean) => void;
}

export const TableRow = memo(function TableRow({ row, headings, href, isSelected, onToggle }: TableRowProps) {
  const cells = cellsOf(row);
  const obstacle = whyNotSelectable(row);
  return (
    <tr data-selected={isSelected}>
      <td className="review-table-check">
        {obstacle === undefined && (
          <label>
            <input
              type="checkbox"
              aria-label={`Select ${row.title}`}
              checked={isSelected}
              onChange={({ nativeEvent }) => onToggle(row, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)}
            />
          </label>
        )}
      </td>
      <th scope="row">
        <div className="row">
          <Link href={href}>{row.title}</Link>
          <ReviewBadges review={row} />
          {obstacle && <span className="muted">{obstacle}</span>}
        </div>
      </th>
      {headings.map((heading) => {
        const value = cells.get(heading) ?? "";
        return (
          <td key={heading} data-heading={heading} data-number={isNumber(value)}>
            <div>{value !== "" && inWords(value)}</div>
          </td>
        );
      })}
    </tr>
  );
});
