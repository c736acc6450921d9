import pLimit from "p-limit";
import { messageOf } from "../formats/diagnostic.js";
import { cancelled, estimatePrompt, estimateTokens, type Model, type ModelRequest, type ToolCall } from "./model.js";
import { inWords, withPicturesFromUser } from "./pictures.js";

/** A caller's own way to a model. If `ask` rejects, the run stops and can be resumed. */
export interface OwnModel {
  name: string;
  /** How many requests it takes at once. The default is one. */
  slots?: number;
  contextTokens?: number;
  /** User messages may then have `pictures`. Otherwise it is told that it cannot see them. */
  takesPictures?: boolean;
  ask(request: Pick<ModelRequest, "messages" | "tools" | "schema" | "temperature" | "signal">): Promise<{
    text: string;
    calls?: Pick<ToolCall, "id" | "name" | "input">[];
    usage?: { promptTokens: number; completionTokens: number };
  }>;
}

export function adoptModel(own: OwnModel): Model {
  const { name, slots = 1, contextTokens } = own;
  const limit = pLimit(slots);
  const ask: Model["ask"] = async (request) => {
    const started = performance.now();
    try {
      request.signal?.throwIfAborted();
      const messages = own.takesPictures ? withPicturesFromUser(request.messages) : inWords(request.messages);
      const { text, calls, usage } = await own.ask({ ...request, messages });
      const guess = {
        promptTokens: estimatePrompt(messages),
        completionTokens: estimateTokens(text),
        estimated: true,
      };
      const milliseconds = Math.round(performance.now() - started);
      return {
        kind: "reply",
        text,
        reasoning: "",
        calls: calls?.length ? calls : undefined,
        model: name,
        usage: usage ?? guess,
        milliseconds,
      };
    } catch (thrown) {
      return request.signal?.aborted
        ? cancelled
        : { kind: "stop", code: "model_failed", reason: `${name}: ${messageOf(thrown)}` };
    }
  };
  return { name, slots, contextTokens, ask: (request) => limit(ask, request), close: async () => {} };
}
