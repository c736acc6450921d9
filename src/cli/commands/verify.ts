import { type Command, Option } from "commander";
import type { VerifyOptions } from "../../actions/verify.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";
import { watchGates } from "../watch-gates.js";

type Flags = SharedFlags & VerifyOptions & { format: "text" | "github" };

export function addVerifyCommand(program: Command): void {
  defineCommand(
    program,
    "verify [builder.json]",
    "judge a change by its diff and real test runs, with no model",
    "verify",
    "verify --base origin/main --spec spec-20260301-invoices --strict",
    "verify .rstack/runs/r1/tasks/t1/builder.json",
  )
    .option("--base <revision>", "what to compare with (default: where this branch left the default one)")
    .option("--spec <file-or-id>", "a spec whose criteria the change must prove")
    .option("--strict", "exit 1 on concerns")
    .option("--allow-test-changes", "an old test that no longer holds is only a concern")
    .option("--allow-gate-changes", "run the change's gates instead of the base's")
    .addOption(new Option("--sandbox").hideHelp())
    .option("--no-sandbox", "run gates without a sandbox")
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
