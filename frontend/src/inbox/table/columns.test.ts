import { expect, test } from "vitest";
import { cellsOf, sharedChoices, type Row } from "./columns";

const row = (parts: object) => ({ data: null, facts: {}, answers: {}, ...parts }) as Row;
const offering = (...choices: [string, string][]) =>
  row({ choices: choices.map(([name, label]) => ({ name, label })) });

test("values whose names read alike each get a column", () =>
  expect([...cellsOf(row({ data: { unit_price: 1, unitPrice: 2 }, facts: { "Unit price": 3 } }))]).toEqual([
    ["Unit price", 1],
    ["Unit price (2)", 2],
    ["Unit price (3)", 3],
  ]));

test("an outcome that means different things is not offered", () => {
  const rows = [offering(["yes", "Pay"], ["no", ""]), offering(["yes", "Delete"], ["no", ""])];
  expect(sharedChoices(rows).map(({ name }) => name)).toEqual(["no"]);
});
