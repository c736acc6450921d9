import { estimateTokens, type Message } from "../../models/model.js";
import { readAsset } from "../../workspace/package-file.js";
import { readBytes } from "../../workspace/read-text.js";
import { renderMap } from "./map-repository.js";
import type { Asked } from "./outline-schema.js";
import type { Planning } from "./planning.js";

/** The first request. The repository takes what the sprint and the replies leave of the window. */
export function plannerMessages(
  planning: Planning,
  { hint, askTestFile, askRead, askTestsChanged }: Asked & { hint?: string },
): Message[] {
  const { folder, spec, task, files, agentsFile, testCommand, contextTokens } = planning;
  const system = [
    readAsset("prompts/planner.md"),
    ...(askRead ? [readAsset("prompts/planner-read.md")] : []),
    ...(askTestFile ? [readAsset("prompts/planner-test-file.md")] : []),
    ...(askTestsChanged ? [readAsset("prompts/planner-tests-changed.md")] : []),
  ].join("\n");
  const rules = [...spec.constraints, ...spec.assumptions, ...spec.outOfScope.map((item) => `Out of scope: ${item}`)];
  const fixed = estimateTokens([system, task, hint, spec.description].join());
  const room = Math.max(0, Math.min(contextTokens * 0.65, 16_000) - fixed);
  const clip = (text: string, share: number): string => {
    const bytes = Math.floor(room * share * 3);
    return Buffer.byteLength(text) <= bytes ? text : `${Buffer.from(text).toString("utf8", 0, bytes)}\n(cut short)`;
  };

  const all = [...files.values()];
  const pattern = all.find(({ isTest, text }) => isTest && text !== "");
  const agents = agentsFile && readBytes(folder, agentsFile)?.toString();
  const sections: [string, string | undefined][] = [
    ["AGENTS.md", agents && clip(agents, 0.2)],
    ["Project", clip([spec.description, ...rules.map((rule) => `- ${rule}`)].join("\n"), 0.15)],
    ["Files", renderMap(all, room * 0.45) || "(none yet)"],
    ["Test command", testCommand],
    [`An existing test: ${pattern?.path}`, pattern && clip(pattern.text.trim(), 0.2)],
    ["Sprint to plan", task],
    ["Hint", hint],
  ];
  const user = sections.flatMap(([heading, body]) => (body ? `## ${heading}\n${body}` : [])).join("\n\n");
  return [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
}
