import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import * as z from "zod";
import { callsOf, type Message, picturesOf, reasoningOf } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import { sendableInput, sendableName, sendableTools } from "./sendable-tools.js";
import { type Chat, type PostToServer, parameterCount, type ServedModel, type ServerKind } from "./server-kind.js";

const list = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      context_length: z.number().optional(),
      remote_host: z.string().optional(),
      details: z.object({ parameter_size: parameterCount }).nullish(),
    }),
  ),
});

/** Asked for with each request when an older build does not say which window it has loaded. */
const usualWindow = 4_096;

/** Room for a conversation with tools. It takes about 2 GB for a model of 8B, so a laptop still holds it. */
const windowForTools = 16_384;

const shown = z.object({
  capabilities: z.array(z.string()),
  /** The Modelfile's, one on each line. */
  parameters: z.string().catch(""),
  model_info: z.record(z.string(), z.unknown()).catch({}),
});

export const ollama: ServerKind = {
  name: "Ollama",
  reloads: true,
  sharesWindow: false,
  widen: "give --context-tokens 16384",
  async inspect(ask) {
    const [running, installed] = await Promise.all(
      ["/api/ps", "/api/tags"].map(async (path) => list.safeParse(await ask(path)).data?.models),
    );
    if (running === undefined) return undefined;
    // A cloud model is listed like the others, but sends the code off this machine: it is used only by name.
    return (installed ?? running)
      .filter(({ name, remote_host }) => remote_host === undefined && !/embed/i.test(name))
      .map(({ name, details }) => {
        const instance = running.find((each) => each.name === name);
        const aliases = [name.replace(/:latest$/, "")];
        return {
          name,
          aliases,
          loaded: instance !== undefined,
          contextTokens: instance && (instance.context_length ?? usualWindow),
          slots: 1,
          parameters: details?.parameter_size,
        };
      });
  },
  async describe(ask, model) {
    const { data } = shown.safeParse(await ask("/api/show", { model }));
    if (data === undefined) return {};
    const { capabilities, parameters, model_info: info } = data;
    const length = z.number().positive().catch(Infinity).parse(info[`${info["general.architecture"]}.context_length`]);
    // A window in the Modelfile is somebody's choice, where Ollama's default of 4,096 is not.
    const needsRoom = capabilities.includes("tools") && !/^num_ctx\s/m.test(parameters);
    return {
      // Some builds drop a picture without a word, and the model then makes up what it shows.
      takesPictures: capabilities.includes("vision"),
      wantedTokens: needsRoom ? Math.min(windowForTools, length) : undefined,
    };
  },
  load: (ask, model, num_ctx) => ask("/api/generate", { model, stream: false, options: { num_ctx } }),
  chat: chatWithOllama,
};

const maxLineLength = 16 * 2 ** 20;

const toolCall = z.object({
  id: z.string().optional(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const event = z.object({
  error: z.unknown().optional(),
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z.array(toolCall).nullish(),
    })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

/** Its `/v1` cuts a long prompt without a word. Its own API can be told to refuse one, and to forget none of it later. */
function chatWithOllama(post: PostToServer, { name, contextTokens }: ServedModel): Chat {
  return async ({ messages, temperature, stop, maxTokens = contextTokens, schema, tools, signal }) => {
    const request = {
      model: name,
      messages: messages.map(ollamaMessage),
      tools: sendableTools(tools)?.map((tool) => ({ type: "function", function: tool })),
      stream: true,
      truncate: false,
      shift: false,
      format: schema && simplifySchema(schema.schema),
      options: { num_ctx: contextTokens, num_predict: maxTokens, temperature, stop: stop && [stop] },
    };
    return partsOf(await post("/api/chat", request, signal));
  };
}

function ollamaMessage(message: Message): object {
  const { role, content } = message;
  if (role === "tool") return { role, content, tool_name: sendableName(message.call), tool_call_id: message.call.id };
  const images = picturesOf(message).map(({ base64 }) => base64);
  if (images.length > 0) return { role, content, images };
  const calls = callsOf(message);
  if (calls.length === 0) return { role, content };
  const tool_calls = calls.map((call) => ({
    id: call.id,
    function: { name: sendableName(call), arguments: sendableInput(call) },
  }));
  return { role, content, thinking: reasoningOf(message) || undefined, tool_calls };
}

async function* partsOf(response: Response): AsyncIterable<LanguageModelV3StreamPart> {
  for await (const line of linesOf(response)) {
    if (line.trim() === "") continue;
    const { error, message, done, done_reason = "stop", prompt_eval_count, eval_count } = event.parse(JSON.parse(line));
    if (error) yield { type: "error", error };
    if (message?.thinking) yield { type: "reasoning-delta", id: "", delta: message.thinking };
    if (message?.content) yield { type: "text-delta", id: "", delta: message.content };
    for (const { id = "", function: called } of message?.tool_calls ?? []) {
      const input = JSON.stringify(argumentsOf(called));
      yield { type: "tool-input-start", id, toolName: called.name };
      yield { type: "tool-input-delta", id, delta: input };
      yield { type: "tool-call", toolCallId: id, toolName: called.name, input };
    }
    if (!done) continue;
    yield {
      type: "finish",
      finishReason: {
        raw: done_reason,
        unified: done_reason === "stop" || done_reason === "length" ? done_reason : "other",
      },
      usage: {
        inputTokens: { total: prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
        outputTokens: { total: eval_count, text: undefined, reasoning: undefined },
      },
    };
  }
}

const wholeCall = z.looseObject({ arguments: z.record(z.string(), z.unknown()) });

/** When a model puts the tool's name under another key than `name`, Ollama gives the whole call as its arguments. */
function argumentsOf({ name, arguments: given }: z.output<typeof toolCall>["function"]): unknown {
  const { data } = wholeCall.safeParse(given);
  return data && Object.values(data).includes(name) ? data.arguments : (given ?? {});
}

async function* linesOf({ body }: Response): AsyncIterable<string> {
  let line = "";
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const [first, ...others] = chunk.split("\n");
    line += first;
    if (line.length > maxLineLength) throw new Error("the server sent a line with no end");
    for (const next of others) {
      yield line;
      line = next;
    }
  }
  yield line;
}
