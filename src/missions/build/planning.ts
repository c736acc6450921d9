import { describeRepository } from "../../builders/plan/planner/describe-repository.js";
import { askAfterLooking } from "../../builders/tools/looking.js";
import { estimatePrompt, type Message, type ModelRequest, type Reply, type Stop } from "../../models/model.js";
import { readAsset } from "../../workspace/package-file.js";

import type { BuildRecord } from "./build-record.js";
import { feedBack, type Planner, type Setback } from "./planner.js";

export interface Planning {
  root: string;
  request: string;
  record: BuildRecord;
  planner: Planner;
  hint?: string;
  /** The project's gates, which a criterion may be given to. */
  gates: { name: string; command: string }[];
  /** The user said --yes, so a question would stop a build that was meant to run alone. */
  unattended?: boolean;
  onNotice?(message: string): void;
  /** Says what the wait that now begins is for. */
  onStage?(stage: string): void;
}

/**
 * Puts the repository before `parts`, in at most `most` tokens. A third of the window stays free for the reply and a
 * setback. The size moves in steps, so that requests in a row mostly start alike and a server can reuse its cache.
 */
export async function openingMessages(
  { root, request, planner, hint, gates, unattended }: Planning,
  instructions: string,
  parts: string[],
  most: number,
): Promise<Message[]> {
  const commands = gates.map(({ name, command }) => `${name} (\`${command}\`)`).join(", ") || "none";
  const setting = planner.isTiny
    ? []
    : [`The project's gates: ${commands}.`, unattended && readAsset("prompts/build-unattended.md")];
  const around = (repository: string): Message[] => [
    { role: "system", content: instructions },
    {
      role: "user",
      content: [repository, ...setting, hint && `Advice from the user: ${hint}`, ...parts].filter(Boolean).join("\n\n"),
    },
  ];
  const room = (planner.contextTokens * 2) / 3 - estimatePrompt(around(""));
  const tokens = Math.min(most, Math.floor(room / 250) * 250);
  return around(tokens > 0 ? await describeRepository(root, request, tokens) : "");
}

type Question = Pick<ModelRequest, "schema" | "temperature" | "expectedTokens">;

/** Gives a way to ask for one answer, again if need be. A planner that can looks first, and keeps what it has seen. */
export function openConversation(
  { root, planner, onNotice }: Planning,
  opening: Message[],
): (question: Question, setback?: Setback) => Promise<Reply | Stop> {
  let seen = opening;
  let asked = false;
  const askAloud = async (request: ModelRequest): Promise<Reply | Stop> => {
    const reply = await planner.ask(request);
    if (reply.kind === "reply")
      for (const { name, input } of reply.calls ?? []) onNotice?.(`  ${name} ${input.slice(0, 120)}`);
    return reply;
  };
  return async (question, setback) => {
    const messages = [...seen, ...feedBack(setback, planner)];
    // One that had no use for the tools is better served by the schema, which cannot be sent with them.
    const offersTools = planner.canLook && !(asked && question.schema && seen === opening);
    asked = true;
    if (!offersTools) return planner.ask({ ...question, messages });
    const sight = { root, folder: root, contextTokens: planner.knownWindow };
    const looked = await askAfterLooking(askAloud, sight, { ...question, messages });
    if (looked === undefined) {
      planner.canLook = false;
      return planner.ask({ ...question, messages: [...opening, ...feedBack(setback, planner)] });
    }
    if (looked.messages.length > messages.length) seen = looked.messages;
    return looked.reply;
  };
}
