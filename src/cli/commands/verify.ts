import { type Command, Option } from "commander";
import type { CheckOutcome } from "../../actions/check.js";
import type { VerifyOptions } from "../../actions/verify.js";
import { count } from "../../formats/figures.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addPermissionFlags, collect, offlineOption } from "../flags.js";
import { respond } from "../respond.js";
import { paint } from "../terminal.js";
import { watchGates } from "../watch-gates.js";

type Flags = SharedFlags & VerifyOptions & { format: "text" | "github" };

export function addVerifyCommand(program: Command): void {
  const command = defineCommand(
    program,
    "verify [builder.json]",
    "judge a change by its diff and real test runs, with no model",
    "verify",
    "verify --base origin/main --spec spec-20260301-invoices --strict",
    "verify .rstack/runs/r1/tasks/t1/builder.json",
  );
  addPermissionFlags(command)
    .option("--base <revision>", "what to compare with (default: where this branch left the default one)")
    .option("--spec <file-or-id>", "a spec to prove: a PlanSpec, or a spec-kit, OpenSpec or Kiro folder")
    .option("--record", "keep what the spec's tests showed, for drift")
    .option("--report <file>", "write the page for a reviewer, as .md or .html")
    .option("--deep", "also test the tests: executed lines, mutants, fitted code")
    .addOption(offlineOption())
    .option("--strict", "exit 1 on concerns")
    .option("--allow-test-changes", "an old test that no longer holds is only a concern")
    .option("--allow-gate-changes", "run the change's gates instead of the base's")
    .addOption(
      new Option("--format <name>", "github adds annotations and a job summary")
        .choices(["text", "github"])
        .default("text"),
    )
    .action(async (contract: string | undefined, flags: Flags) => {
      const [{ verify }, { renderVerify }, { reportToGithub }] = await Promise.all([
        import("../../actions/verify.js"),
        import("../render-verify.js"),
        import("../report-to-github.js"),
      ]);
      const judge = () => watchGates((watch) => verify({ ...flags, ...watch, contract }));
      if (flags.format === "text") return respond(flags, judge, renderVerify);
      // The runner reads commands from both streams, and under --json stdout holds one document.
      return respond(
        flags,
        () => reportToGithub(judge, flags, flags.json ? process.stderr : process.stdout),
        (result) =>
          renderVerify(result)
            .replace(/^(\s*):(?=:)/gm, "$1: ")
            .replaceAll("##[", "## ["),
      );
    });
}

export function addDriftCommand(program: Command): void {
  const command = defineCommand(
    program,
    "drift [spec]",
    "say whether what was once proven still is",
    "drift",
    "drift .kiro/specs/checkout",
  );
  addPermissionFlags(command)
    .addOption(offlineOption())
    .action(async (spec: string | undefined, flags: SharedFlags) => {
      const [{ drift }, { renderDrift }] = await Promise.all([
        import("../../actions/drift.js"),
        import("../render-verify.js"),
      ]);
      return respond(flags, () => watchGates((watch) => drift({ ...flags, ...watch, spec })), renderDrift);
    });
}

interface CheckFlags extends SharedFlags {
  strict?: boolean;
  taskId?: string;
  stage?: string[];
}

/** Among more files than this, those that are fine would bury those that are not. */
const mostListed = 10;

export function addCheckCommand(program: Command): void {
  defineCommand(
    program,
    "check [paths...]",
    "validate specs, contracts, plans, missions and settings",
    "check",
    "check plan.json --strict",
    "check builder.json --task-id 004-implementation --stage 07-code",
  )
    .option("--strict", "make every warning an error")
    .option("--task-id <id>", "the task that a builder contract must name")
    .option("--stage <id>", "a stage that it must cover (repeatable)", collect)
    .action((paths: string[], flags: CheckFlags) =>
      respond(
        flags,
        async () => (await import("../../actions/check.js")).check({ ...flags, paths, stages: flags.stage }),
        render,
      ),
    );
}

function render({ files, diagnostics }: CheckOutcome): string {
  const width = files.reduce((widest, { format }) => Math.max(widest, format.length), 0);
  const listed = files.length > mostListed ? files.filter(({ ok }) => !ok) : files;
  const lines = listed.map(
    ({ file, format, ok }) =>
      `${ok ? paint("green", "ok  ") : paint("red", "FAIL")}  ${paint("dim", format.padEnd(width))}  ${plainLine(file)}`,
  );
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const totals = [count(files.length, "file"), count(errors, "error"), count(diagnostics.length - errors, "warning")];
  return [...lines, totals.join(", ")].join("\n");
}
