import { appendFileSync } from "node:fs";
import type { ActionOptions } from "../actions/outcome.js";
import type { VerifyOutcome } from "../actions/verify.js";
import { Refusal } from "../formats/diagnostic.js";
import { markdownHead, markdownRow, markdownText } from "../formats/markdown-text.js";
import { plainText } from "../formats/plain-text.js";
import type { Check } from "../formats/verdict.js";
import { caveatOf, viewVerdict } from "../report/view-verdict.js";
import { findProject } from "../workspace/find-project.js";
import { locateRepository } from "../workspace/git.js";
import { tellingChecks } from "./render-verify.js";

/** Judges, and tells GitHub Actions: annotations on `stream`, and a job summary where the runner asks for one. */
export async function reportToGithub(
  judge: () => Promise<VerifyOutcome>,
  options: ActionOptions,
  stream: NodeJS.WritableStream,
): Promise<VerifyOutcome> {
  const result = await judge().catch((thrown: unknown) => {
    for (const { severity, code, message, fix } of thrown instanceof Refusal ? thrown.diagnostics : []) {
      stream.write(renderAnnotation({ severity, title: code, message: fix ? `${message}\nfix: ${fix}` : message }));
    }
    throw thrown;
  });
  const { prefix } = await locateRepository(findProject(options));
  for (const annotation of annotationsOf(result, prefix)) stream.write(renderAnnotation(annotation));
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) appendFileSync(summary, renderSummary(result));
  return result;
}

interface Annotation {
  severity: "error" | "warning";
  title: string;
  message: string;
  /** From the repository's top, which is `prefix` above the project. */
  file?: string;
  line?: number;
}

/** One for each finding of each check that objects. */
function annotationsOf({ checks }: { checks: readonly Check[] }, prefix: string): Annotation[] {
  return viewVerdict({ checks }).findings.map(({ check, status, message, file, line }) => ({
    severity: status === "FAIL" ? "error" : "warning",
    title: check,
    message,
    file: file && prefix + file,
    line,
  }));
}

/** A GitHub Actions workflow command, on one line whatever its text holds. */
function renderAnnotation({ severity, message, file, line, title }: Annotation): string {
  const properties = Object.entries({ file, line, title }).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${plainText(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`,
  );
  return `::${severity} ${properties.join(",")}::${plainText(message).replace(/[%\n]/g, encodeURIComponent)}\n`;
}

/** A verdict as Markdown, for a job summary. */
function renderSummary(result: Pick<VerifyOutcome, "verdict" | "base" | "criteria" | "checks" | "proving">): string {
  const { verdict, base, criteria } = result;
  const criteriaRows = criteria.map(({ id, state, text, evidence }) => [id, state, text, evidence]);
  const checkRows = tellingChecks(result).map(({ name, status, evidence }) => [name, status, evidence]);
  const caveat = caveatOf(result);
  const blocks = [
    `## specproof: ${verdict}`,
    `Against ${base.id.slice(0, 7)} (${markdownText(base.chosen)})${caveat ? `; ${caveat}` : ""}.`,
    table(["Criterion", "State", "Promise", "Evidence"], criteriaRows),
    table(["Check", "Status", "Evidence"], checkRows.toReversed()),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n\n`;
}

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [markdownHead(head), ...rows.map((row) => markdownRow(row.map((cell) => markdownText(cell))))].join("\n");
}
