import { expect, test } from "vitest";
import { readValue, showValue } from "./values";

test.each([
  ["250", 250],
  ["true", true],
  ["007", "007"],
  ["1e999", "1e999"],
  ["some text", "some text"],
  ["{{ input.x }}", "{{ input.x }}"],
  ['{"a": [1]}', { a: [1] }],
  ["9007199254740993", 9007199254740993n],
])("typing %s gives its plain meaning", (text, value) => expect(readValue({ text })).toEqual(value));

test.each([["250"], ["true"], ["[1]"], ['"quoted"'], [""], [null], [0.1 + 0.2]])("%j survives being shown", (value) =>
  expect(readValue(showValue(value))).toEqual(value),
);
