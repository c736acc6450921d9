import * as z from "zod";
import type { ServerKind } from "./server-kind.js";

const list = z.object({
  models: z.array(
    z.object({ name: z.string(), context_length: z.number().optional(), remote_host: z.string().optional() }),
  ),
});

export const ollama: ServerKind = {
  name: "Ollama",
  sharesWindow: false,
  async inspect(ask) {
    const [running, installed] = await Promise.all(
      ["/api/ps", "/api/tags"].map(async (path) => list.safeParse(await ask(path)).data?.models),
    );
    if (running === undefined) return undefined;
    // A cloud model is listed like the others, but sends the code off this machine: it is used only by name.
    return (installed ?? running)
      .filter(({ name, remote_host }) => remote_host === undefined && !/embed/i.test(name))
      .map(({ name }) => {
        const instance = running.find((each) => each.name === name);
        const aliases = [name.replace(/:latest$/, "")];
        return { name, aliases, loaded: instance !== undefined, contextTokens: instance?.context_length, slots: 1 };
      });
  },
  // It cuts a long prompt without a word, so its window has to be known before the first request.
  load: (ask, model) => ask("/api/generate", { model, stream: false }),
};
