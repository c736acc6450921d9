import { statSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import path from "node:path";
import type { ChatHistoryItem, Llama, LlamaChat } from "node-llama-cpp";
import { providerNames, suggestForKeys } from "../../config/providers.js";
import type { Hub, Limits } from "../../config/settings.js";
import { error, messageOf, Refusal } from "../../formats/diagnostic.js";
import { packageFile } from "../../workspace/package-file.js";
import { errorCode } from "../../workspace/project-path.js";
import {
  cancelled,
  type Message,
  type Model,
  type ModelOptions,
  type ModelRequest,
  type Reply,
  type Stop,
  toolsRefused,
} from "../model.js";
import { inWords } from "../pictures.js";
import { queueRequests } from "../queue-requests.js";
import { recordReply } from "../record-reply.js";
import { simplifySchema } from "../simplify-schema.js";
import { installCommand } from "./install-command.js";

const peer = "node-llama-cpp@3.21.1";

/** Left to itself the runtime takes the model's whole trained window, and with it most of the memory. */
const usualWindow = 16_384;

/** Runs a GGUF file or a model from the hub in this process. With no `named` model, it is the default one. */
export async function openEmbedded(
  named: string | undefined,
  limits: Limits & { keysSet?: string[] },
  hub: Hub,
  options: ModelOptions,
): Promise<Model | Stop> {
  const model = named ?? defaultModel();
  const fromHub = model.startsWith("hf:");
  if (!fromHub && !statSync(model, { throwIfNoEntry: false })?.isFile()) {
    throw new Refusal(error("model_not_found", `${model} is not a file`, { fix: "give the path of a .gguf file" }));
  }
  // Before the download, so that nobody fetches gigabytes that cannot be run.
  const { getLlama, LlamaChat } = await importRuntime(named, limits.keysSet);
  if (named === undefined) {
    options.onNotice?.(`No model server is running, so ${model} will run in this process.`);
    for (const flag of suggestForKeys(limits.keysSet)) options.onNotice?.(`For a hosted model, give ${flag}.`);
  }

  const log: string[] = [];
  const logger = (_level: string, message: string): void => void log.push(message.trim());
  const cannotLoad = (thrown: unknown): Refusal =>
    new Refusal(
      error("model_not_loaded", `cannot load ${model}: ${[messageOf(thrown), ...log.slice(0, 2)].join("; ")}`, {
        fix: "check that it is a whole GGUF file and fits in memory, or use a server with --base-url",
      }),
    );
  const llama = await getLlama({ build: "never", progressLogs: false, logLevel: "error", logger }).catch(
    (thrown: unknown) => {
      throw cannotLoad(thrown);
    },
  );
  // Its default is at least four threads, which spin against each other where there are fewer cores.
  llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
  try {
    const modelPath = fromHub ? await (await import("./fetch-model.js")).fetchModel(model, hub, options) : model;
    const loaded = await llama.loadModel({ modelPath, loadSignal: options.signal });
    const context = await loaded.createContext({ contextSize: limits.contextTokens ?? { max: usualWindow } });
    const chat = new LlamaChat({ contextSequence: context.getSequence() });
    const name = fromHub ? model : path.basename(model);
    // One request already keeps the hardware busy, and each further slot would need a window's worth of memory.
    const ask = queueRequests({ slots: 1 }, (request) => askEmbedded(llama, chat, name, request));
    const parameters = loaded.fileInsights.totalParameters;
    return { name, slots: 1, contextTokens: chat.sequence.contextSize, parameters, ask, close: () => llama.dispose() };
  } catch (thrown) {
    await llama.dispose();
    if (options.signal?.aborted) return cancelled;
    throw thrown instanceof Refusal ? thrown : cannotLoad(thrown);
  }
}

export async function importRuntime(
  named: string | undefined,
  keysSet?: string[],
): Promise<typeof import("node-llama-cpp")> {
  try {
    return await import("node-llama-cpp");
  } catch (thrown) {
    const missing =
      errorCode(thrown) === "ERR_MODULE_NOT_FOUND" ? "is not installed" : `does not load (${messageOf(thrown)})`;
    const command = installCommand(packageFile("."), peer);
    const hosted = suggestForKeys(keysSet).join(" or ") || `--model PROVIDER:NAME (${providerNames.join(", ")})`;
    throw new Refusal(
      named === undefined
        ? error("no_model", `no model server is running, and the embedded runtime ${missing}`, {
            fix: `give ${hosted}; or start LM Studio, Ollama or llama-server, give --base-url, or add the runtime: ${command}`,
          })
        : error("no_model", `${named} needs the embedded runtime, which ${missing}`, { fix: `add it: ${command}` }),
    );
  }
}

/** Kept free at the window's end, so that a reply stops before the runtime would start to forget the prompt. */
const marginTokens = 8;

export async function askEmbedded(
  llama: Llama,
  chat: LlamaChat,
  model: string,
  request: ModelRequest,
): Promise<Reply | Stop> {
  if (request.tools?.length) return toolsRefused("the embedded runtime takes no tools");
  const started = performance.now();
  const { contextSize, tokenMeter } = chat.sequence;
  const outputBefore = tokenMeter.usedOutputTokens;
  const recording = recordReply(request);
  const runaway = new AbortController();
  let promptTokens = 0;
  let flaw: string | undefined;
  try {
    const chatHistory = [...inWords(request.messages), { role: "assistant", content: "" } as const].map(historyItem);
    promptTokens = chat.chatWrapper
      .generateContextState({ chatHistory })
      .contextText.tokenize(chat.model.tokenizer).length;
    const maxTokens = Math.min(contextSize - promptTokens - marginTokens, request.maxTokens ?? Infinity);
    if (maxTokens <= 0) {
      const reason = `a prompt of ${promptTokens} tokens does not fit the window of ${contextSize}`;
      return { kind: "stop", code: "prompt_too_long", reason, fix: "raise --context-tokens" };
    }
    // The runtime's grammars know alternatives only as oneOf.
    const grammar =
      request.schema && (await llama.createGrammarForJsonSchema(simplifySchema(request.schema.schema, "oneOf")));
    const { metadata } = await chat.generateResponse(chatHistory, {
      maxTokens,
      grammar,
      temperature: request.temperature,
      customStopTriggers: request.stop === undefined ? undefined : [request.stop],
      // Code repeats itself, and a penalty for that makes a model misspell names.
      repeatPenalty: false,
      signal: AbortSignal.any([runaway.signal, request.signal ?? []].flat()),
      contextShift: { size: 1, strategy: refuseToForget },
      onResponseChunk({ type, text }) {
        flaw ??= recording.add(type === "segment" ? "reasoning" : "text", text);
        if (flaw) runaway.abort();
      },
    });
    if (metadata.stopReason === "maxTokens") flaw ??= "the reply was cut off at its limit of tokens";
  } catch (thrown) {
    flaw ??= `the reply ended in an error: ${messageOf(thrown)}`;
  }
  if (request.signal?.aborted) return cancelled;
  const usage = { promptTokens, completionTokens: tokenMeter.usedOutputTokens - outputBefore };
  return {
    kind: "reply",
    text: recording.said.text,
    reasoning: recording.said.reasoning,
    flaw,
    model,
    usage,
    milliseconds: Math.round(performance.now() - started),
  };
}

function historyItem({ role, content }: Message): ChatHistoryItem {
  return role === "assistant"
    ? { type: "model", response: content ? [content] : [] }
    : { type: role === "tool" ? "user" : role, text: content };
}

function refuseToForget(): never {
  throw new Error("the model's window is full");
}

/**
 * Trained for code, ungated, under Apache 2.0 (the 3B size is not), and with no reasoning, which costs a laptop minutes.
 * The larger one leaves too little room for tests on a machine with 8 GB.
 */
function defaultModel(memoryBytes = totalmem()): string {
  const size = memoryBytes >= 12e9 ? "7B" : "1.5B";
  return `hf:Qwen/Qwen2.5-Coder-${size}-Instruct-GGUF:Q4_K_M`;
}
