/** Typing that the server would accept, but as another value than was meant. */

export const USES_DECIMAL_COMMA = !(0.5).toLocaleString().includes(".");

function misreading(type: string, text: string): string {
  // A date control keeps a year that is typed as 27 in the first century.
  if (type === "date") return text.startsWith("0") ? "Write the year with four digits." : "";
  if (!/^[-+]?[1-9]\d{0,2}\.\d{3}$/.test(text)) return "";
  const whole = text.replace(".", "");
  if (type === "integer") return `Write ${whole}, without the point.`;
  return type === "number" && USES_DECIMAL_COMMA ? `Write ${whole} for thousands, or ${text}0 for decimals.` : "";
}

/** An input's `ref`. The browser objects on sending, so half-typed values are left in peace. */
export const refuseMisreading =
  (type: string, text = "") =>
  (input: HTMLInputElement | null) =>
    input?.setCustomValidity(misreading(type, text.trim()));
