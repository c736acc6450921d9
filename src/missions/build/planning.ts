import { describeRepository } from "../../builders/plan/planner/describe-repository.js";
import { estimatePrompt, type Message } from "../../models/model.js";
import type { BuildRecord } from "./build-record.js";
import type { Planner } from "./planner.js";

export interface Planning {
  root: string;
  request: string;
  record: BuildRecord;
  planner: Planner;
  hint?: string;
  onNotice?(message: string): void;
}

/**
 * Puts the repository before `parts`, in at most `most` tokens. A third of the window stays free for the reply and a
 * setback. The size moves in steps, so that requests in a row mostly start alike and a server can reuse its cache.
 */
export async function openingMessages(
  { root, request, planner, hint }: Planning,
  instructions: string,
  parts: string[],
  most: number,
): Promise<Message[]> {
  const around = (repository: string): Message[] => [
    { role: "system", content: instructions },
    {
      role: "user",
      content: [repository, hint && `Advice from the user: ${hint}`, ...parts].filter(Boolean).join("\n\n"),
    },
  ];
  const room = (planner.contextTokens * 2) / 3 - estimatePrompt(around(""));
  const tokens = Math.min(most, Math.floor(room / 250) * 250);
  return around(tokens > 0 ? await describeRepository(root, request, tokens) : "");
}
