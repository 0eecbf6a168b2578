import { expect, test } from "vitest";
import { simplify } from "./schema";

const root = { $defs: { Zip: { type: "string" } }, definitions: { Code: { type: "string" } } };

test.each([
  [{ type: ["string", "null"] }, true],
  [{ anyOf: [{ $ref: "#/$defs/Zip" }, { type: "null" }] }, true],
  [{ oneOf: [{ type: "string" }, { type: "null" }] }, true],
  [{ allOf: [{ $ref: "#/definitions/Code" }] }, false],
  [{ $ref: "#/definitions/Code" }, false],
])("%j is text, so that digits typed into it stay text", (given, nullable) => {
  const schema = simplify(given, root);
  expect([schema.type, schema.nullable ?? false]).toEqual(["string", nullable]);
});

test("a choice of types is any value", () => expect(simplify({ type: ["string", "number"] }).widget).toBe("value"));
