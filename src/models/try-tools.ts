import { randomInt } from "node:crypto";
import { type Diagnostic, error, warning } from "../formats/diagnostic.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { plainLine } from "../formats/plain-text.js";
import { abortAfterMinutes, asMessage, type Message, type Model, type Reply, type Stop } from "./model.js";

/** What a model was seen to do. What an earlier failure kept from being tried is absent. */
export interface ToolTrial {
  model: string;
  answers: boolean;
  callsTools?: boolean;
  readsResults?: boolean;
  promptTokens: number;
  completionTokens: number;
  milliseconds: number;
  /** Where the model has a price. */
  usd?: number;
}

const file = "ticket.txt";
const question = `Call the read tool on ${file}, then tell me the number that is in it.`;
const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const tools = [{ name: "read", description: "Show a file.", parameters }];
/** Enough for a model that thinks first, and a bound on the bill. */
const maxTokens = 4000;
const minutes = 5;
const usePlans = "a run then builds by plans; for the tools builder, name a model that calls tools";

/** Two turns, as a builder holds them: a call, and an answer that only its result can give. Nothing of the project is sent. */
export async function tryTools(
  model: Model,
  cancel?: AbortSignal,
): Promise<{ trial: ToolTrial; faults: Diagnostic[] }> {
  const signal = AbortSignal.any([abortAfterMinutes(minutes), cancel ?? []].flat());
  const trial: ToolTrial = { model: model.name, answers: false, promptTokens: 0, completionTokens: 0, milliseconds: 0 };
  const end = (...faults: Diagnostic[]) => ({ trial, faults });
  async function ask(messages: Message[], offered?: typeof tools): Promise<Reply | Stop> {
    const reply = await model.ask({ messages, tools: offered, maxTokens, signal });
    if (reply.kind === "stop")
      return signal.aborted && !cancel?.aborted ? { ...reply, reason: `no answer came in ${minutes} minutes` } : reply;
    trial.promptTokens += reply.usage.promptTokens;
    trial.completionTokens += reply.usage.completionTokens;
    trial.milliseconds += reply.milliseconds;
    if (reply.usd !== undefined) trial.usd = (trial.usd ?? 0) + reply.usd;
    if (reply.flaw !== undefined) return { kind: "stop", code: "unusable_reply", reason: reply.flaw };
    trial.answers = true;
    return reply;
  }

  const opening: Message = { role: "user", content: question };
  const first = await ask([opening], tools);
  if (first.kind === "stop") {
    if (first.code !== "tools_refused") return end(faultOf(first));
    trial.callsTools = false;
    const plain = await ask([{ role: "user", content: "Say OK." }]);
    return end(
      warning(first.code, first.reason, { fix: usePlans }),
      ...(plain.kind === "stop" ? [faultOf(plain)] : []),
    );
  }
  const { calls = [] } = first;
  trial.callsTools = calls.some(
    ({ name, input }) => name === "read" && `${fieldsOf(parseJson(input, name).value).path}`.includes(file),
  );
  if (!trial.callsTools) {
    const said = plainLine(calls.map(({ name, input }) => `${name} ${input}`).join(", ") || first.text, 200);
    return end(
      warning("no_tool_call", `${model.name} did not call the tool as asked. It said: ${said}`, { fix: usePlans }),
    );
  }

  const number = `${randomInt(100, 1000)}`;
  const results = calls.map((call): Message => ({ role: "tool", content: number, call }));
  const second = await ask([opening, asMessage(first), ...results], tools);
  trial.readsResults = second.kind === "reply" && second.text.includes(number);
  if (second.kind === "stop")
    return end(faultOf({ ...second, reason: `the turn after a tool call failed: ${second.reason}` }));
  if (trial.readsResults) return end();
  const fix = "check the server's chat template, or use --builder plan";
  return end(warning("tool_result_unread", `${model.name} did not repeat what the tool gave it`, { fix }));
}

function faultOf({ code, reason, fix }: Stop): Diagnostic {
  return error(code, reason, { fix });
}
