import { expect, test } from "vitest";
import { changedData, pathKey } from "./edits";

const data = { total: 250, code: "7", lines: [{ id: 9007199254740993n, qty: 1 }] };
const typing = (path: (string | number)[], text: string) => changedData(data, new Map([[pathKey(path), text]]));

test("the same number spelt another way is no change", () => expect(typing(["total"], "250.0").data).toBeUndefined());
test("text stays text", () => expect(typing(["code"], "8").data).toEqual({ code: "8" }));
test.each(["1,5", "", "true"])("%j is not taken for a number", (text) =>
  expect(typing(["total"], text).isValid).toBe(false),
);
test("a nested edit sends its whole field and no other", () =>
  expect(typing(["lines", 0, "qty"], "2").data).toEqual({ lines: [{ id: 9007199254740993n, qty: 2 }] }));
test("an edit of what is no longer there changes nothing", () => {
  for (const path of [["gone"], ["lines", 1, "qty"], ["lines", 0], ["total", "net"]])
    expect(typing(path, "2")).toEqual({ data: undefined, isValid: true });
});
