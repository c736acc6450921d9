import * as z from "zod";
import type { ServerKind } from "./server-kind.js";

const props = z.object({
  default_generation_settings: z.object({ n_ctx: z.number() }),
  total_slots: z.number().optional(),
  modalities: z.object({ vision: z.boolean() }).optional().catch(undefined),
});

export const llamaServer: ServerKind = {
  name: "llama-server",
  sharesWindow: true,
  widen: "start it with --ctx-size 16384",
  async inspect(ask, listed) {
    const { data } = props.safeParse(await ask("/props"));
    if (data === undefined) return undefined;
    // As a router over several models it reports no window.
    const contextTokens = data.default_generation_settings.n_ctx;
    if (contextTokens === 0) return listed;
    return listed.map((model) => ({
      ...model,
      loaded: true,
      contextTokens,
      slots: data.total_slots,
      takesPictures: data.modalities?.vision,
    }));
  },
  answersToAnyName: true,
};
