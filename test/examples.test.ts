import path from "node:path";
import { expect, test } from "vitest";
import { listSpecs } from "../src/sprints/find-spec.js";

test("the example's spec is strictly valid", () => {
  const { specs, diagnostics } = listSpecs(path.resolve(import.meta.dirname, "../examples/bookshop"));
  expect([diagnostics, specs.map((spec) => spec.diagnostics)]).toEqual([[], [[]]]);
});
