import { describe, expect, test } from "vitest";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";

const files = {
  "a.test.ts": [
    'import { describe, expect, test } from "bun:test";',
    'describe("s", () => { describe("t", () => { test("fails", () => { expect(1).toBe(2); }); }); });',
    'test.skip("waits", () => {});',
  ].join("\n"),
  "b.test.ts": 'import { test } from "bun:test";\ntest("holds", () => {});',
  "c.test.ts": 'import "./absent";',
};

describe.skipIf(lacks("bun", "--version"))("bun test", () => {
  test("reports each test, and a file that does not load", async () => {
    const manifest = { "package.json": { scripts: { test: "bun test --bail" } }, "bun.lock": "" };
    const { gate, lines, loadFailures, outputOf } = await runTestGate({ ...files, ...manifest });
    expect(gate.command).toBe("bun run test");
    expect(lines).toEqual([
      "failed s > t > fails a.test.ts:2",
      "passed holds b.test.ts:2",
      "skipped waits a.test.ts:3",
    ]);
    expect(outputOf("fails")).toMatch(/Expected: 2.*at a.test.ts:2/s);
    expect(loadFailures).toMatchObject([{ file: "c.test.ts", output: expect.stringContaining("./absent") }]);
  });

  test("is detected with no script, and runs a part of the suite", async () => {
    const { outcome, lines } = await runTestGate(files, { only: ["b.test.ts"] });
    expect([outcome, lines]).toEqual(["passed", ["passed holds b.test.ts:2"]]);
  });
});
