import { expect, test } from "vitest";
import { parseExactJson, parseReply, toJson } from "./json";

test("a document's numbers are written as they were read", () => {
  const text = '{"a":10.0,"b":[10,-0.0,1e3,0.1,9007199254740993],"c":{"d":2.0}}';
  expect(toJson(parseExactJson(text))).toBe(text);
});

test("a reply's integers keep every digit, on either side of 2^53", () => {
  expect(parseReply("[999999999999999]")).toEqual([999_999_999_999_999]);
  expect(parseReply("[-9007199254740993]")).toEqual([-9_007_199_254_740_993n]);
});
