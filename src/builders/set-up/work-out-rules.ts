import * as z from "zod/mini";
import type { Budget } from "../../config/settings.js";
import { type Diagnostic, Refusal } from "../../formats/diagnostic.js";
import { fenceText, plainLine } from "../../formats/plain-text.js";
import { sumUsage } from "../../journal/run-state.js";
import { accountOf, checkBudget } from "../../models/ask-model.js";
import { asMessage, estimatePrompt, type Message, type Model, type Reply, type Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { describeRepository } from "../repository/describe-repository.js";
import { fitWindow } from "../tools/conversation.js";
import { lookingTools, resultLimit } from "../tools/looking.js";
import { callTool, defineTool, headlineOf, type Tool } from "../tools/tool.js";

/** What became of some rules: the settings file that holds them, and what still fails under it. */
export interface Trial {
  text: string;
  faults: Diagnostic[];
}

interface Errand {
  root: string;
  model: Model;
  budget: Budget;
  /** The rules as they are. */
  first: Trial;
  /** Runs the gates under these keys of specproof.yaml, in an environment. */
  tryRules(yaml: string): Promise<Trial>;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

const [mostTurns, mapTokens, replyTokens] = [30, 2000, 1024];

/** Has a model try settings until the project's gates pass. It changes no code, and only a green trial ends it well. */
export async function workOutRules(errand: Errand): Promise<Trial | Stop> {
  const { root, model, budget, first, signal, onNotice } = errand;
  const window = model.contextTokens ?? Infinity;
  const tools = toolsOf(errand);
  const opening = [await describeRepository(root, "test ci workflow compose env", Math.min(mapTokens, window / 6))];
  opening.push(`## What was detected\n\n${fenceText(first.text)}`, `## What fails\n\n${describeFaults(first, model)}`);
  const history: Message[] = [
    { role: "system", content: readPrompt("set-up/instructions") },
    { role: "user", content: opening.join("\n\n") },
  ];
  const replies: Reply[] = [];

  for (let turn = 0; turn < mostTurns; turn++) {
    const messages = fitWindow(history, window - replyTokens - estimatePrompt([], tools));
    if (!messages) return gaveUp(`the project does not fit a window of ${window} tokens`);
    const reply = checkBudget(accountOf(sumUsage(replies)), budget) ?? (await model.ask({ messages, tools, signal }));
    if (reply.kind === "stop") return reply;
    replies.push(reply);

    const calls = reply.flaw === undefined ? reply.calls : undefined;
    history.push(asMessage({ ...reply, calls }));
    if (!calls) history.push({ role: "user", content: "Call a tool: try, or give_up." });
    for (const call of calls ?? []) {
      onNotice?.(`  ${headlineOf(call)}`);
      const result = await callTool(tools, call);
      if (typeof result !== "string") return result;
      history.push({ role: "tool", content: result, call });
    }
  }
  return gaveUp(`the gates did not pass in ${mostTurns} turns`);
}

function toolsOf({ root, model, tryRules }: Errand): Tool<Trial | Stop>[] {
  async function attempt({ yaml }: { yaml: string }): Promise<string | Trial> {
    const trial = await tryRules(yaml).catch((thrown: unknown) => {
      if (thrown instanceof Refusal) return { text: yaml, faults: thrown.diagnostics };
      throw thrown;
    });
    return trial.faults.length === 0 ? trial : describeFaults(trial, model);
  }
  return [
    ...lookingTools({ root, folder: root, contextTokens: model.contextTokens }),
    defineTool("try", "Run the gates under these settings. If all pass, you are done.", { yaml: z.string() }, attempt),
    defineTool("give_up", "Stop, and tell the user what they must do.", { reason: z.string() }, async ({ reason }) =>
      gaveUp(plainLine(reason, 2000)),
    ),
  ];
}

function describeFaults({ faults }: Trial, { contextTokens }: Model): string {
  const told = faults.map(({ message, fix }) => fenceText(fix ? `${message}\n(${fix})` : message));
  return told.join("\n").slice(0, resultLimit(contextTokens));
}

function gaveUp(why: string): Stop {
  const fix = "write specproof.yaml by hand, and try it with specproof doctor";
  return { kind: "stop", code: "set_up_failed", reason: `the model found no settings that work: ${why}`, fix };
}
