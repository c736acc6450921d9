import { appendFileSync } from "node:fs";
import type { ActionOptions } from "../actions/outcome.js";
import type { VerifyOutcome } from "../actions/verify.js";
import { Refusal } from "../formats/diagnostic.js";
import { findProject } from "../workspace/find-project.js";
import { locateRepository } from "../workspace/locate-repository.js";
import { annotationsOf, renderAnnotation } from "./render-annotations.js";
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
