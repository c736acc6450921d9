import { type Command, InvalidArgumentError } from "commander";
import type { CleanOptions } from "../../actions/clean.js";
import { outcome } from "../../actions/outcome.js";
import type { UndoOutcome } from "../../actions/undo.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, interruptSignal, type SharedFlags } from "../define-command.js";
import { addBuilderFlags, addPermissionFlags, offlineOption } from "../flags.js";
import { respond } from "../respond.js";
import { watchGates } from "../watch-gates.js";

export function addStatusCommand(program: Command): void {
  defineCommand(
    program,
    "status [id]",
    "show features, specs and runs, and what to type next",
    "status",
    "status spec-20260301-invoices",
  ).action(async (id: string | undefined, flags: SharedFlags) => {
    const [{ status }, { renderStatus }] = await Promise.all([
      import("../../actions/status.js"),
      import("../render-status.js"),
    ]);
    await respond(
      flags,
      () => status({ ...flags, id }),
      (result) => renderStatus(result, id !== undefined),
    );
  });
}

export function addReportCommand(program: Command): void {
  defineCommand(
    program,
    "report [run]",
    "write up a run for its reviewer",
    "report | gh pr create --title Fees --body-file -",
    "report plan_discount --out report.html",
  )
    .option("--format <format>", "md or html (default: by --out, else md)")
    .option("--out <file>", "write it here instead of printing it")
    .action(async (run: string | undefined, flags: SharedFlags & { format?: string; out?: string }) => {
      const { report } = await import("../../actions/report.js");
      await respond(
        flags,
        () => report({ ...flags, run }),
        ({ text, file }) => text ?? plainLine(`Wrote ${file}`),
        "verbatim",
      );
    });
}

export function addUiCommand(program: Command): void {
  // The builder's flags are for a revision that is asked for on the page.
  addBuilderFlags(
    defineCommand(program, "ui", "serve a local page of features, specs and live runs", "ui", "ui --port 4100"),
  )
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", parsePort)
    .action((flags: SharedFlags & { port?: number }) =>
      respond(
        flags,
        async () => {
          const { serveBoard } = await import("../../web/board/serve-board.js");
          return { ...outcome(0), url: await serveBoard({ ...flags, signal: interruptSignal() }) };
        },
        ({ url }) => `${url}\n\nOpen that address in a browser, and keep its token to yourself. Ctrl-C stops.`,
      ),
    );
}

function parsePort(given: string): number {
  if (/^\d{1,5}$/.test(given) && Number(given) <= 65535) return Number(given);
  throw new InvalidArgumentError("Give a whole number up to 65535.");
}

export function addApplyCommand(program: Command): void {
  const command = defineCommand(
    program,
    "apply [run]",
    "merge a spec's branch, if the merged code passes",
    "apply",
    "apply spec-20260301-invoices",
  );
  addPermissionFlags(command)
    .addOption(offlineOption())
    .action(async (run: string | undefined, flags: SharedFlags) => {
      const { apply, describeApplied } = await import("../../actions/apply.js");
      await respond(
        flags,
        () => watchGates((watch) => apply({ ...flags, ...watch, run })),
        (result) => (result.ok ? plainLine(describeApplied(result)) : ""),
      );
    });
}

export function addUndoCommand(program: Command): void {
  defineCommand(
    program,
    "undo [run]",
    "take back a plan's files, a revision, or a spec's branch",
    "undo",
    "undo plan_discount",
  ).action(async (run: string | undefined, flags: SharedFlags) => {
    const { undo } = await import("../../actions/undo.js");
    await respond(flags, () => undo({ ...flags, run }), render);
  });
}

function render({ ok, runId, restored, keptAs, broughtBack, feedbackUndone }: UndoOutcome): string {
  if (!ok) return "Nothing was undone.";
  const lines = [
    ...restored.map((file) => `Restored ${file}`),
    ...(feedbackUndone ? ["Took the last feedback, and its rewordings, out of the spec."] : []),
    ...(broughtBack ? [`Brought the old commits back: the branch is at ${broughtBack.slice(0, 7)} again.`] : []),
    ...(broughtBack || feedbackUndone ? [] : [`Undid ${runId}.`]),
    ...(keptAs ? [`${broughtBack ? "The newer" : "Its"} commits are kept as ${keptAs}.`] : []),
  ];
  return lines.map((line) => plainLine(line)).join("\n");
}

export function addCleanCommand(program: Command): void {
  defineCommand(program, "clean", "remove old runs and their copies", "clean", "clean --all --dry-run")
    .option("--older-than <days>", "only runs this old (default: 14, or 0 with --all)", Number)
    .option("--all", "also unfinished runs, their unlanded work, and the project's caches")
    .option("--dry-run", "only list what would go")
    .action(async (flags: SharedFlags & CleanOptions) => {
      const { clean } = await import("../../actions/clean.js");
      await respond(
        flags,
        () => clean(flags),
        ({ removed, kept }) => {
          const total = `Runs ${flags.dryRun ? "to remove" : "removed"}: ${removed.length}. Kept: ${kept.length}.`;
          return [...removed.map((runId) => `  ${plainLine(runId)}`), total].join("\n");
        },
      );
    });
}
