import { expect, test, vi } from "vitest";
import { parseScript } from "../languages/javascript/parse.js";
import { testBlamer } from "./blame-test.js";

vi.mock("../languages/javascript/parse.js", { spy: true });

test("a test file is parsed no more often for many failures than for one", () => {
  const file = "test/a.test.js";
  const liesInTest = testBlamer([{ file, status: "modified", before: "", after: "test();" }], new Set([file]));
  const blame = (output) => liesInTest({ kind: "code", files: [file], test: "a", output });
  expect(blame("AssertionError")).toBe(false);
  const parses = vi.mocked(parseScript).mock.calls.length;
  expect(parses).toBeGreaterThan(0);
  expect([blame("ReferenceError"), blame("AssertionError")]).toEqual([true, false]);
  expect(parseScript).toHaveBeenCalledTimes(parses);
});
