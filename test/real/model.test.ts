import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expectTrueVerdict, firstFeature, specId } from "../recorded/first-feature.js";
import { recordingOf, saveRecording } from "../recorded/recording.js";

const anHour = 3_600_000;

test("a real model's sprint passes only if its code meets the criteria", { timeout: anHour }, async () => {
  const project = firstFeature();
  // The run starts in another folder, where a relative path would name nothing.
  for (const name of ["SPECPROOF_MODEL", "SPECPROOF_PLANNER_MODEL"]) {
    const model = process.env[name];
    if (model?.endsWith(".gguf") && existsSync(model)) project.env[name] = path.resolve(model);
  }

  const started = performance.now();
  const { runId, verdict, stopped, diagnostics } = await project.specproof("run", specId);
  expect(stopped, `the run reached no verdict: ${JSON.stringify(diagnostics, null, 2)}`).toBe(false);

  const recording = recordingOf(project, runId, verdict);
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`${recording.model}: ${verdict} after ${recording.replies.length} replies in ${seconds} s`);
  for (const { message } of diagnostics) console.log(message);
  // Saved first, since the replies behind a wrong verdict are the ones most worth keeping.
  if (process.env.RECORD === "1") console.log(`Recorded in ${saveRecording(recording)}`);

  expect(recording.replies.length).toBeGreaterThan(0);
  expectTrueVerdict(project, verdict);
});
