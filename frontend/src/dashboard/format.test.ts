import { expect, test } from "vitest";
import { percent } from "./format";

test("a share is shown as all or none only when it is", () => {
  expect([1, 0.99999, 0.5, 0.00001, 0, null].map(percent)).toEqual(["100%", "99.9%", "50%", "0.1%", "0%", "–"]);
});
