import { estimateTokens, type Message } from "../../../models/model.js";
import { readAsset } from "../../../workspace/package-file.js";
import { clipText } from "./clip-text.js";
import { describeFiles } from "./describe-repository.js";
import type { Asked } from "./outline-schema.js";
import type { Planning } from "./planning.js";

/** What an outline must hold. */
export function outlineInstructions(asked: Asked): string {
  const parts = [
    "planner",
    asked.askWholeFeature && "planner-whole-feature",
    asked.askRead && "planner-read",
    asked.askTestFile && { new: "planner-test-file", existing: "planner-test-home" }[asked.askTestFile],
    asked.askNamesFor.length > 0 && "planner-test-names",
    asked.askTestsChanged && "planner-tests-changed",
  ];
  return parts.flatMap((part) => (part ? readAsset(`prompts/${part}.md`) : [])).join("\n");
}

/**
 * A first request, which ends with the sections of `closing`. The repository takes what these, the sprint and the
 * replies leave of the window.
 */
export function plannerMessages(
  planning: Planning,
  system: string,
  closing: Record<string, string | undefined>,
): Message[] {
  const { folder, spec, task, files, testCommand, contextTokens } = planning;
  const rules = [...spec.constraints, ...spec.assumptions, ...spec.outOfScope.map((item) => `Out of scope: ${item}`)];
  const fixed = estimateTokens([system, task, ...Object.values(closing), spec.description].join());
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
    ...Object.entries(closing).map(([heading, body]) => section(heading, body)),
  ]
    .filter(Boolean)
    .join("\n\n");
  return [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
}
