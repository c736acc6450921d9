import { appendFileSync } from "node:fs";
import type { ActionOptions } from "../actions/outcome.js";
import type { VerifyOutcome } from "../actions/verify.js";
import { Refusal } from "../formats/diagnostic.js";
import { plainText } from "../formats/plain-text.js";
import type { Check } from "../formats/verdict.js";
import { viewVerdict } from "../report/view-verdict.js";
import { findProject } from "../workspace/find-project.js";
import { locateRepository } from "../workspace/git.js";
import { renderSummary } from "./render-summary.js";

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
