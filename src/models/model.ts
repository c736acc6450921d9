import { longestTimer } from "../formats/figures.js";
import type { Picture } from "../formats/picture.js";

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which need not be valid JSON. */
  input: string;
}

type Json = null | string | number | boolean | Json[] | { [key: string]: Json };

/** Signatures and the like, under their provider's name. No other provider reads them. */
type Metadata = Record<string, Record<string, Json>>;

export interface ReplyPart {
  /** A `call` has no text: it stands for the next of the reply's calls. */
  type: "text" | "reasoning" | "call";
  text: string;
  metadata?: Metadata;
}

/** A reply as its provider gave it. Most refuse a conversation in which any of it is left out. */
export interface OriginalReply {
  parts: ReplyPart[];
  metadata?: Metadata;
  /** The hash of the prompt that it answered, where its thinking holds only after that. */
  follows?: string;
  /** In a message, the model that gave it. No other is sent it. */
  model?: string;
}

export type Message =
  | { role: "system" | "user"; content: string; pictures?: Picture[] }
  | { role: "assistant"; content: string; calls?: ToolCall[]; original?: OriginalReply }
  | { role: "tool"; content: string; call: Pick<ToolCall, "id" | "name">; pictures?: Picture[] };

export interface ModelRequest {
  messages: Message[];
  temperature?: number;
  /** The reply ends where this text would come, and does not hold it. */
  stop?: string;
  /** A longer reply is cut off, and has a flaw. */
  maxTokens?: number;
  /** Room that the reply is expected to need, reserved in a shared window. It is no cap. */
  expectedTokens?: number;
  /** Constrains the reply where the server can. The caller still validates what comes back. */
  schema?: { name: string; schema: Record<string, unknown> };
  /** Offered as the server's own tool calls. One that cannot take them answers with the Stop `tools_refused`. */
  tools?: ToolDefinition[];
  signal?: AbortSignal;
  /** Called with each piece of the reply, reasoning included, as it arrives. */
  onText?: (text: string) => void;
}

export interface Usage {
  promptTokens: number;
  completionTokens: number;
  /** Prompt tokens that the server took from its cache, where it says. */
  cachedTokens?: number;
  /** Those that it put there, which may cost extra. */
  cacheWriteTokens?: number;
  /** True when the server gave no counts and these are ours. */
  estimated?: boolean;
}

/** The server answered. A reply with a `flaw` (cut off, or carrying an error) must not be used, and costs an attempt. */
export interface Reply {
  kind: "reply";
  text: string;
  reasoning: string;
  /** Absent when it called no tool. */
  calls?: ToolCall[];
  /** Kept where tools were offered, since the conversation may go on. */
  original?: OriginalReply;
  flaw?: string;
  /** The flaw is that the server went silent part-way, as when it dies. */
  brokeOff?: boolean;
  model: string;
  /** The address that answered. Absent for the embedded runtime. */
  server?: string;
  usage: Usage;
  /** What it cost, where that is known. */
  usd?: number;
  milliseconds: number;
}

/** No answer can be had for now: the server refused, back-off ran out, or the signal fired. It costs no attempt. */
export interface Stop {
  kind: "stop";
  code: string;
  reason: string;
  fix?: string;
}

export interface Model {
  readonly name: string;
  /** How many requests may be in flight. `ask` queues any beyond that. */
  readonly slots: number;
  /** The window of one request, where it is known. */
  readonly contextTokens: number | undefined;
  /** How many weights it has, where that is known. */
  readonly parameters?: number;
  /** Set when it could not be opened. Every request then gets this answer. */
  readonly stop?: Stop;
  /** A model's failure is a value: this never rejects. */
  ask(request: ModelRequest): Promise<Reply | Stop>;
  close(): Promise<void>;
}

/** Bytes of a model's file. */
export interface Download {
  name: string;
  received: number;
  total: number;
}

export interface ModelOptions {
  onNotice?(message: string): void;
  onDownload?(download: Download): void;
  /** Ends a wait for a server or a download. The model that then opens answers with a Stop. */
  signal?: AbortSignal;
}

/** Models of this size were seen to copy any draft that they are asked to mend. */
export function isTiny({ parameters = Infinity }: Model): boolean {
  return parameters < 2e9;
}

/** It manages one function in one file, and is asked for nothing that it could get wrong besides. It gets several tries. */
export function isSmall({ parameters = Infinity }: Model): boolean {
  return parameters < 4e9;
}

/** The most tokens of a repository that a small model is shown at once, whatever its window. It loses its task behind more. */
export const smallModelsShare = 1500;

export const cancelled: Stop = { kind: "stop", code: "cancelled", reason: "the request was cancelled" };

export function toolsRefused(reason: string): Stop {
  const fix = "use --builder plan, or a model and server that take tool calls";
  return { kind: "stop", code: "tools_refused", reason, fix };
}

/** Whether a server's reason for a refusal is that the request does not fit the model's window. */
export function saysTooLong(reason: string): boolean {
  return /context (length|size|window)|too long|input token count/i.test(reason);
}

/** Requests in flight when a budget runs out are paid for, so they may finish. Any other stop cancels them. */
export function cancelsOthers({ code }: Stop): boolean {
  return code !== "budget_spent";
}

export function estimatePrompt(messages: Message[], tools: readonly ToolDefinition[] = []): number {
  const texts = [
    ...messages.map(textOf),
    ...messages.map(reasoningOf),
    ...tools.map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters })),
  ];
  const sizes = [...texts.map(estimateTokens), ...messages.flatMap(picturesOf).map(tokensOfPicture)];
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Stands for a reply that says nothing, since some APIs refuse a blank one. */
export const nothingSaid = "(nothing)";

/** A reply as the next request holds it. */
export function asMessage({ text, calls, original: given, model }: Reply): Message {
  const original = given && { ...given, model };
  return { role: "assistant", content: calls || text.trim() ? text : nothingSaid, calls, original };
}

export function reasoningOf(message: Message): string {
  const parts = message.role === "assistant" ? (message.original?.parts ?? []) : [];
  return parts.map(({ type, text }) => (type === "reasoning" ? text : "")).join("");
}

export function callsOf(message: Message): ToolCall[] {
  return message.role === "assistant" ? (message.calls ?? []) : [];
}

export function picturesOf(message: Message): Picture[] {
  return "pictures" in message ? (message.pictures ?? []) : [];
}

/** Models charge by area, and scale a large picture down first. */
function tokensOfPicture({ width, height }: Picture): number {
  return Math.min(Math.ceil((width * height) / 750), 4096);
}

/** A message as a person reads it, with each of its calls on a line. */
export function textOf(message: Message): string {
  return [message.content, ...callsOf(message).map(({ name, input }) => `${name} ${input}`)].filter(Boolean).join("\n");
}

/** On the high side for code, since no server's tokenizer is at hand. Other scripts cost about a token a character. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

export function abortAfterMinutes(minutes: number): AbortSignal {
  return AbortSignal.timeout(Math.min(Math.ceil(minutes * 60_000), longestTimer));
}
