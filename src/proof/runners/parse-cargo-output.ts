import * as z from "zod";
import type { TestResult } from "../gates/gate.js";

type CargoTest = Pick<TestResult, "name" | "status" | "output">;

/** One test program, or the doc tests of one crate. */
export interface CargoSuite {
  /** The absolute path of the crate's root file. Doc tests have none. */
  source?: string;
  tests: CargoTest[];
  /** What it printed, if it crashed or exited before its tests ended. */
  cutShort?: string;
}

const artifactSchema = z.object({ executable: z.string(), target: z.object({ src_path: z.string() }) });
const statuses = new Map<string | undefined, CargoTest["status"]>([
  ["ok", "passed"],
  ["FAILED", "failed"],
  ["ignored", "skipped"],
]);
const maxOutput = 20_000;

/** Reads `cargo test`, whose results have no JSON on the stable toolchain. `build` is what came before any test. */
export function parseCargoOutput(text: string): { build: string; suites: CargoSuite[] } {
  const sources = new Map<string, string>();
  const build: string[] = [];
  const sections: { source?: string; lines: string[] }[] = [];
  for (const line of text.split("\n")) {
    if (line.startsWith('{"reason"')) {
      const artifact = parseArtifact(line);
      if (artifact) sources.set(programOf(artifact.executable), artifact.target.src_path);
      continue;
    }
    const source = line.startsWith("     Running ") ? sources.get(programOf(line.slice(0, -1))) : undefined;
    if (source !== undefined || line.startsWith("   Doc-tests ")) sections.push({ source, lines: [] });
    else (sections.at(-1)?.lines ?? build).push(line);
  }
  return { build: build.join("\n"), suites: sections.map(({ source, lines }) => ({ source, ...readSuite(lines) })) };
}

function readSuite(lines: string[]): Omit<CargoSuite, "source"> {
  const tests = new Map<string, CargoTest>();
  let isRunning = false;
  let hasEnded = true;
  let undecided: CargoTest | undefined;
  let quoted: CargoTest | undefined;
  for (const line of lines) {
    if (hasEnded && /^running \d+ tests?$/.test(line)) [isRunning, hasEnded] = [true, false];
    else if (line.startsWith("test result: ")) [isRunning, hasEnded, quoted] = [false, true, undefined];
    else if (line === "failures:" || line === "successes:") [isRunning, quoted] = [false, undefined];
    else if (isRunning) {
      // On one thread, whatever a test's child process prints comes between its name and its result.
      const end = line.startsWith("test ") ? line.indexOf(" ... ") : -1;
      if (end >= 0) {
        const name = line.slice("test ".length, end).replace(/ - (should panic|compile fail|compile)$/, "");
        undecided = { name, status: "failed", output: "" };
        tests.set(name, undecided);
      }
      const status = statuses.get((end < 0 ? line : line.slice(end + " ... ".length)).split(",", 1)[0]);
      if (undecided && status) [undecided.status, undecided] = [status, undefined];
    } else if (line.startsWith("---- ")) quoted = tests.get(line.slice("---- ".length, -" stdout ----".length));
    else if (quoted && quoted.output.length < maxOutput && !line.startsWith("note: run with `RUST_BACKTRACE")) {
      quoted.output += `${line}\n`;
    }
  }
  return { tests: [...tests.values()], cutShort: hasEnded ? undefined : lines.join("\n").slice(-maxOutput) };
}

function programOf(file: string): string {
  return file.slice(file.lastIndexOf("/") + 1);
}

function parseArtifact(line: string): z.infer<typeof artifactSchema> | undefined {
  try {
    return artifactSchema.parse(JSON.parse(line));
  } catch {
    // Cargo's other messages name no program.
    return undefined;
  }
}
