/** The options of a `select`, from the text for each value. Browsers put values that are whole numbers first. */
export function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}
