import { readFileSync } from "node:fs";
import path from "node:path";
import { Readable, Writable } from "node:stream";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import * as acp from "@agentclientprotocol/sdk";
import { isRecord } from "../../formats/json/is-record.js";
import { isProtected } from "../../workspace/guarded-paths.js";
import { packageVersion } from "../../workspace/package-file.js";
import { errorCode, pathInside } from "../../workspace/project-path.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { type AgentTurn, keptCharacters, type TurnEnd, withAgentProcess } from "./agent-process.js";

/** What has been said of each tool call, since a request for permission may give only what is new. */
type Calls = Map<string, acp.ToolCallUpdate>;

/** One session with one prompt, over the Agent Client Protocol. */
export async function runOverAcp(turn: AgentTurn): Promise<TurnEnd> {
  const { end, ended } = await withAgentProcess(turn, async ({ stdin, stdout, ended }) => {
    const calls: Calls = new Map();
    const stream = acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout));
    const end = await createClient(turn, calls)
      .connectWith(stream, (agent) => converse(agent, turn, calls))
      .catch((thrown: unknown): TurnEnd => ({ text: "", crash: explain(thrown) }));
    return { end, ended };
  });
  return end.crash === undefined ? end : { ...end, crash: `${end.crash}\n${(await ended).stderr}`.trim() };
}

async function converse(agent: acp.ClientContext, { folder, prompt }: AgentTurn, calls: Calls): Promise<TurnEnd> {
  const { protocolVersion } = await agent.request(acp.methods.agent.initialize, {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientInfo: { name: "specproof", version: packageVersion() },
    // Gemini CLI reads a file before it creates it, and gives up on our "not found". So agents read the disk themselves.
    clientCapabilities: { fs: { readTextFile: false, writeTextFile: true } },
  });
  if (protocolVersion !== acp.PROTOCOL_VERSION)
    return { text: "", crash: `it speaks version ${protocolVersion} of ACP, and we speak ${acp.PROTOCOL_VERSION}` };

  return agent.buildSession(folder).withSession(async (session) => {
    const [end] = await Promise.all([readFinalMessage(session, calls), session.prompt(prompt)]);
    return end;
  });
}

async function readFinalMessage(session: acp.ActiveSession, calls: Calls): Promise<TurnEnd> {
  let text = "";
  for (;;) {
    const message = await session.nextUpdate();
    if (message.kind === "stop")
      return message.stopReason === "end_turn" ? { text } : { text, cutShort: `it stopped for ${message.stopReason}` };
    const { update } = message;
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") text += update.content.text;
    if (text.length > 2 * keptCharacters) text = text.slice(-keptCharacters);
    // What it says before using a tool is no part of its answer.
    if (update.sessionUpdate === "tool_call") text = "";
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      const { toolCallId, kind, locations } = { ...calls.get(update.toolCallId), ...update };
      calls.set(toolCallId, { toolCallId, kind, locations });
    }
  }
}

function createClient(turn: AgentTurn, calls: Calls): acp.ClientApp {
  const allowed = (file: string, writing: boolean): string => {
    if (mayTouch(turn, file, writing)) return path.resolve(turn.folder, file);
    throw acp.RequestError.invalidParams({ path: file }, `${file} may not be ${writing ? "written" : "read"}`);
  };
  const { session, fs } = acp.methods.client;
  return acp
    .client({ name: "specproof" })
    .onRequest(session.requestPermission, ({ params: { toolCall, options } }) => {
      // Never "always", which an agent stores in the user's settings.
      const wanted = mayCall(turn, { ...calls.get(toolCall.toolCallId), ...toolCall }) ? "allow_once" : "reject_once";
      const option = options.find(({ kind }) => kind === wanted);
      return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
    })
    .onRequest(fs.readTextFile, ({ params: { path: file, line, limit } }) => {
      const lines = readLines(allowed(file, false)).slice(Math.max(0, (line ?? 1) - 1));
      return { content: lines.slice(0, limit ?? undefined).join("") };
    })
    .onRequest(fs.writeTextFile, ({ params }) => writeAtomically(allowed(params.path, true), params.content));
}

function readLines(file: string): string[] {
  try {
    return readFileSync(file, "utf8").split(/(?<=\n)/);
  } catch (thrown) {
    throw errorCode(thrown) === "ENOENT" ? acp.RequestError.resourceNotFound(file) : thrown;
  }
}

function explain(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const data = thrown instanceof acp.RequestError && thrown.data ? ` ${JSON.stringify(thrown.data)}` : "";
  return `${thrown.message}${data}`.slice(0, 2000);
}

type Place = Pick<AgentTurn, "folder" | "errand">;

const writingKinds = ["edit", "delete", "move"];
const lookingKinds = ["read", "search", "think", "fetch"];

/** Where tools put their places, for agents that list no `locations`. */
const placeKey = /(path|dir|directory|cwd)$/i;

function mayTouch({ folder, errand }: Place, file: string, writing: boolean): boolean {
  const inside = pathInside(folder, file);
  if (inside === undefined || file.startsWith("~")) return false;
  return !writing || (errand === "building" && !isProtected(inside));
}

/** A call is judged by the places that it declares. What a command does once it runs cannot be seen from here. */
export function mayCall(place: Place, { kind, locations, content, rawInput }: ToolCallUpdate): boolean {
  if (place.errand === "answering" && !lookingKinds.includes(kind ?? "")) return false;
  const files = [
    ...(locations ?? []).map(({ path }) => path),
    ...(content ?? []).flatMap((item) => (item.type === "diff" ? [item.path] : [])),
    ...Object.entries(isRecord(rawInput) ? rawInput : {}).flatMap(([key, value]) =>
      placeKey.test(key) && typeof value === "string" ? [value] : [],
    ),
  ];
  const writing = writingKinds.includes(kind ?? "");
  return (files.length > 0 || !writing) && files.every((file) => mayTouch(place, file, writing));
}
