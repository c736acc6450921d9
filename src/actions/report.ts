import { statSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import type { Verdict } from "../formats/verdict.js";
import { findRun, latestRunOf } from "../journal/find-run.js";
import { readRuns } from "../journal/read-journal.js";
import type { Judgement } from "../proof/judgement.js";
import { composeReport, composeVerifyReport } from "../report/compose-report.js";
import { pictureFinder } from "../report/find-picture.js";
import { listDiffs, listJudgedDiffs } from "../report/list-diffs.js";
import { renderHtml } from "../report/render-html.js";
import { renderMarkdown } from "../report/render-markdown.js";
import { viewBranch } from "../report/view-branch.js";
import { type RunView, viewRun } from "../report/view-run.js";
import { listSpecs } from "../sprints/find-spec.js";
import { findProject } from "../workspace/find-project.js";
import { relativePath } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import type { Base } from "../workspace/resolve-base.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface ReportOptions extends ActionOptions {
  /** A run's id, or its spec's or plan's id or file. The default is the latest run. */
  run?: string;
  /** `md` or `html`. The default follows the extension of `out`, else it is `md`. */
  format?: string;
  out?: string;
}

/** It is `ok` when the report was made, whatever the run's verdict. */
export interface ReportOutcome extends Outcome {
  runId: string;
  state: RunView["state"];
  verdict?: Verdict;
  format: "md" | "html";
  /** Where the report was written. */
  file?: string;
  /** The report itself, when there is no `out`. */
  text?: string;
}

const formats = new Map<string, ReportOutcome["format"]>([
  ["md", "md"],
  ["markdown", "md"],
  ["html", "html"],
  ["htm", "html"],
]);

export async function report(options: ReportOptions = {}): Promise<ReportOutcome> {
  const format = chooseFormat(options);
  const target = targetOf(options);
  const root = findProject(options);
  const run = findRun(root, options.run);
  const view = await viewRun(root, run.runId);
  const isSpec = run.kind === "spec";
  const runs = isSpec
    ? readRuns(root).runs.filter(({ kind, subject }) => kind === "spec" && subject === run.subject)
    : [run];
  const branch = isSpec ? await viewBranch(root, run, runs, latestRunOf(root, run)?.runId === run.runId) : undefined;
  // The spec lends the feedback and the requirements' names; without it the sprints' titles stand in.
  const spec = isSpec ? listSpecs(root).specs.find(({ file }) => file === run.file)?.spec : undefined;
  const document = composeReport(view, {
    runs,
    branch,
    spec,
    diffs: await listDiffs(root, run, branch?.commits),
    findPicture: (id) => runs.map(({ runId }) => pictureFinder(root, runId)(id)).find(Boolean),
  });
  const text = format === "html" ? renderHtml(document) : renderMarkdown(document);
  const result = { ...outcome(0), runId: run.runId, state: view.state, verdict: view.verdict, format };
  if (target === undefined) return { ...result, text };
  writeAtomically(target, `${text}\n`);
  return { ...result, file: relativePath(root, target) };
}

const ourReport = /<footer>Written by specproof|^## .*\n\n.*\n\n- Base: .*\n\n### Concerns\n/;

/** Checks where the report of a `verify` is to go, before any gate runs. The function that it gives writes it. */
export function prepareVerifyReport(
  root: string,
  out: string,
  cwd?: string,
): (judged: Judgement & { base: Base; tree: string }, title: string) => Promise<string> {
  const format = chooseFormat({ out });
  const target = targetOf({ out, cwd });
  // It is left out of the change and then overwritten, so it must be nobody's work.
  const present = target && readTextIfPresent(root, target);
  if (target === undefined || (present && !ourReport.test(present))) {
    const message = target ? `${out} exists, and is no report of ours` : "--report needs a file";
    throw new Refusal(error("not_a_report", message, { fix: "name a new file, such as review.html" }));
  }
  return async (judged, title) => {
    const { base, tree, deep } = judged;
    const diffs = await listJudgedDiffs(root, base.id, tree, deep);
    const document = composeVerifyReport(
      title,
      `${base.id.slice(0, 7)} (${base.chosen})`,
      judged,
      diffs,
      pictureFinder(root),
    );
    writeAtomically(target, `${format === "html" ? renderHtml(document) : renderMarkdown(document)}\n`);
    return relativePath(root, target);
  };
}

function chooseFormat({ format, out = "" }: ReportOptions): ReportOutcome["format"] {
  const chosen = formats.get((format ?? path.extname(out).slice(1)).toLowerCase());
  if (chosen) return chosen;
  if (format === undefined && path.extname(out) === "") return "md";
  const message = format === undefined ? `cannot tell a format from the name ${out}` : `there is no format ${format}`;
  throw new Refusal(
    error("unknown_format", message, { fix: "name a .md or .html file, or give report --format md or --format html" }),
  );
}

function targetOf({ out, cwd = process.cwd() }: ReportOptions): string | undefined {
  if (out === undefined || out === "-") return undefined;
  const target = path.resolve(cwd, out);
  if (!/[/\\]$/.test(out) && statSync(target, { throwIfNoEntry: false })?.isFile() !== false) return target;
  const fix = "name a file, such as report.html, or leave --out off to print the report";
  throw new Refusal(error("not_a_file", `--out ${out} is not a file`, { fix }));
}
