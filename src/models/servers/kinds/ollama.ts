import * as z from "zod";
import { chatWithOllama } from "./chat-with-ollama.js";
import { parameterCount } from "./parameter-count.js";
import type { ServerKind } from "./server-kind.js";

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

export const ollama: ServerKind = {
  name: "Ollama",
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
  load: (ask, model, num_ctx) => ask("/api/generate", { model, stream: false, options: { num_ctx } }),
  chat: chatWithOllama,
};
