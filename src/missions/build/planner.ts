import type { Message, ModelRequest, Reply, Stop } from "../../models/model.js";
import { readAsset } from "../../workspace/package-file.js";

/** Whoever does the planning. All that `build` asks goes through here. */
export interface Planner {
  /** The window of one request. */
  readonly contextTokens: number;
  /** The same, unless that is only assumed. */
  readonly knownWindow: number | undefined;
  readonly isTiny: boolean;
  /** Whether to offer it tools. It turns false once its server has refused them. */
  canLook: boolean;
  ask(request: ModelRequest): Promise<Reply | Stop>;
}

/** What the planner said last, and why it would not do. */
export interface Setback {
  text: string;
  problems: string[];
}

export const maxAttempts = 3;

/** The turns that show a setback. They take about a sixth of the window at most, besides the problems. */
export function feedBack(setback: Setback | undefined, { contextTokens }: Planner): Message[] {
  if (setback === undefined) return [];
  const problems = setback.problems.slice(0, 8).map((problem) => `- ${problem}`);
  return [
    { role: "assistant", content: setback.text.slice(0, Math.floor(contextTokens / 2)) || "(nothing)" },
    { role: "user", content: readAsset("prompts/build-repair.md", { problems: problems.join("\n") }) },
  ];
}

export function gaveUp(what: string, problems: string[], fix = "name a stronger --planner-model"): Stop {
  const reason = [`the planner gave no usable ${what} in ${maxAttempts} attempts`, ...problems].join("\n");
  return { kind: "stop", code: "planning_failed", reason, fix };
}
