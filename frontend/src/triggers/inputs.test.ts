import { expect, test } from "vitest";
import { toTyped, toValues, type Input } from "./inputs";

const input = (type: Input["type"], required = true): Input => ({
  name: "x",
  type,
  required,
  label: "",
  help: "",
  choices: [],
});

test.each([
  [input("text"), "007", "007"],
  [input("number"), "9007199254740993", "9007199254740993"],
  [input("number", false), " ", null],
  [input("boolean"), "", false],
  [input("boolean", false), "", null],
  [input("list"), "a\n\n b ", ["a", "b"]],
  [input("list"), "[1, 2]", [1, 2]],
  [input("object"), "{broken", "{broken"],
])("%o reads %j as %j", (declared, text, value) => {
  expect(toValues([declared], new Map([["x", text]]))).toEqual({ x: value });
});

test.each([[["a", "b"]], [[1, 2]], [["two\nlines"]], [[]], [[{ a: 1 }]]])("the list %j survives editing", (list) => {
  const inputs = [input("list")];
  expect(toValues(inputs, toTyped(inputs, { x: list }))).toEqual({ x: list });
});
