import { expect, test } from "vitest";
import { readPrompt } from "./read-prompt.js";

test("a prompt ends where the next begins, and keeps its own headings and leading space", () => {
  expect(readPrompt("step/repair")).toMatch(/^## /);
  expect(readPrompt("step/repair")).not.toMatch(/<!--|\s$/);
  expect(readPrompt("planner/whole-feature")).toMatch(/^\s/);
});

test("a value is put in as it is, whatever it looks like", () => {
  const reply = "{{problem}} $&\n<!-- repair -->\n";
  expect(readPrompt("step/refused", { reply, problem: "too short" })).toContain(reply);
});

test("a prompt that does not exist is an error, not an empty request", () => {
  expect(() => readPrompt("step/absent")).toThrow("there is no prompt step/absent");
});
