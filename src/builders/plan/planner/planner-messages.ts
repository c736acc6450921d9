import { estimateTokens, type Message } from "../../../models/model.js";
import { readAsset } from "../../../workspace/package-file.js";
import { clipText } from "./clip-text.js";
import { describeFiles } from "./describe-repository.js";
import type { Asked } from "./outline-schema.js";
import type { Planning } from "./planning.js";

/** The first request. The repository takes what the sprint and the replies leave of the window. */
export function plannerMessages(
  planning: Planning,
  { hint, askTestFile, askRead, askTestsChanged }: Asked & { hint?: string },
): Message[] {
  const { folder, spec, task, files, testCommand, contextTokens } = planning;
  const system = [
    readAsset("prompts/planner.md"),
    ...(askRead ? [readAsset("prompts/planner-read.md")] : []),
    ...(askTestFile ? [readAsset("prompts/planner-test-file.md")] : []),
    ...(askTestsChanged ? [readAsset("prompts/planner-tests-changed.md")] : []),
  ].join("\n");
  const rules = [...spec.constraints, ...spec.assumptions, ...spec.outOfScope.map((item) => `Out of scope: ${item}`)];
  const fixed = estimateTokens([system, task, hint, spec.description].join());
  const room = Math.max(0, Math.min(contextTokens * 0.65, 16_000) - fixed);
  const project = clipText([spec.description, ...rules.map((rule) => `- ${rule}`)].join("\n"), room * 0.15);
  const section = (heading: string, body?: string): string => (body ? `## ${heading}\n${body}` : "");
  const user = [
    section("Project", project),
    files.size === 0
      ? section("Files", "(none yet)")
      : describeFiles(folder, files, task, room - estimateTokens(project)),
    section("Test command", testCommand),
    section("Sprint to plan", task),
    section("Hint", hint),
  ]
    .filter(Boolean)
    .join("\n\n");
  return [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
}
