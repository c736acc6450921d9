import * as z from "zod";
import { parameterCount, type ServedModel, type ServerKind } from "./server-kind.js";

const instance = z.object({
  id: z.string(),
  config: z.object({ context_length: z.number().optional(), parallel: z.number().optional() }),
});
const list = z.object({
  models: z.array(
    z.object({
      key: z.string(),
      type: z.string(),
      params_string: parameterCount,
      loaded_instances: z.array(instance),
      capabilities: z.object({ vision: z.boolean() }).optional().catch(undefined),
    }),
  ),
});
const olderList = z.object({
  data: z.array(
    z.object({ id: z.string(), type: z.string(), state: z.string(), loaded_context_length: z.number().optional() }),
  ),
});

const chats = ({ type }: { type: string }): boolean => !type.startsWith("embedding");

export const lmStudio: ServerKind = {
  name: "LM Studio",
  sharesWindow: true,
  widen: "load the model with a context length of 16384",
  emptyReply: "LM Studio sent an empty reply, as it does when a prompt does not fit the loaded context length",
  load: (ask, model, context_length) => ask("/api/v1/models/load", { model, context_length }),
  async inspect(ask) {
    const models = list.safeParse(await ask("/api/v1/models")).data?.models;
    if (models !== undefined) {
      return models
        .filter(chats)
        .flatMap(({ key, params_string: parameters, loaded_instances, capabilities }): ServedModel[] => {
          if (loaded_instances.length === 0) return [{ name: key, loaded: false, parameters }];
          return loaded_instances.map(({ id, config }) => ({
            name: id,
            aliases: [key],
            loaded: true,
            contextTokens: config.context_length,
            slots: config.parallel,
            parameters,
            takesPictures: capabilities?.vision,
          }));
        });
    }
    return olderList
      .safeParse(await ask("/api/v0/models"))
      .data?.data.filter(chats)
      .map(({ id, state, loaded_context_length }) => ({
        name: id,
        loaded: state === "loaded",
        contextTokens: loaded_context_length,
      }));
  },
};
