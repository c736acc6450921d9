import * as z from "zod";
import type { TestResult } from "../gates/gate.js";

type GoTest = Pick<TestResult, "name" | "status" | "output">;

export interface GoPackage {
  name: string;
  failed: boolean;
  /** What was printed outside its tests, the compiler's errors included. */
  output: string;
  tests: GoTest[];
}

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(""),
  FailedBuild: z.string().optional(),
  ImportPath: z.string().default(""),
});
const statuses = new Map<string, GoTest["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const framing = /^\s*(=== [A-Z]+ |--- [A-Z]+: |(FAIL|PASS|ok)\s)/;
const maxOutput = 20_000;

/** Reads `go test -json`. A test or a package that starts and never ends has failed. */
export function parseGoEvents(text: string): GoPackage[] {
  const packages = new Map<string, GoPackage>();
  const tests = new Map<string, GoTest>();
  const builds = new Map<string, string>();
  const packageOf = (name: string) => {
    const found = packages.get(name) ?? { name, failed: true, output: "", tests: [] };
    packages.set(name, found);
    return found;
  };
  // Before Go 1.24, the compiler's errors and the packages that they stop come as plain text.
  let plain = "";
  for (const line of text.split("\n")) {
    const event = parseEvent(line);
    if (event === undefined) {
      const unbuilt = /^FAIL\t(\S+) \[\w+ failed\]/.exec(line)?.[1];
      if (unbuilt === undefined) plain = append(plain, `${line}\n`);
      else packageOf(unbuilt).output = plain;
      continue;
    }
    const { Action, Package, Test, Output, FailedBuild, ImportPath } = event;
    if (Package === undefined) {
      builds.set(ImportPath, append(builds.get(ImportPath) ?? "", Output));
      continue;
    }
    const owner = packageOf(Package);
    if (Test !== undefined && Action === "run") {
      const started: GoTest = { name: Test, status: "failed", output: "" };
      tests.set(`${Package} ${Test}`, started);
      owner.tests.push(started);
    }
    const test = tests.get(`${Package} ${Test}`);
    const status = statuses.get(Action);
    const speaker = test ?? owner;
    if (!framing.test(Output)) speaker.output = append(speaker.output, Output);
    if (/\[\w+ failed\]$/m.test(Output) && !test) owner.output ||= plain.trim();
    if (status && test) test.status = status;
    if (status && Test === undefined) owner.failed = status === "failed";
    if (FailedBuild !== undefined) owner.output = builds.get(FailedBuild) ?? owner.output;
  }
  return [...packages.values()];
}

function append(text: string, more: string): string {
  return text.length < maxOutput ? text + more : text;
}

function parseEvent(line: string): z.infer<typeof eventSchema> | undefined {
  try {
    return eventSchema.parse(JSON.parse(line));
  } catch {
    // Plain text, or a line that was cut off with its process.
    return undefined;
  }
}
