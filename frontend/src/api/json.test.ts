import { expect, test } from "vitest";
import { parseExactJson, toJson } from "./json";

test("a document's numbers are written as they were read", () => {
  const text = '{"a":10.0,"b":[10,-0.0,1e3,0.1,9007199254740993],"c":{"d":2.0}}';
  expect(toJson(parseExactJson(text))).toBe(text);
});
