import { error, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Server } from "./inspect-server.js";
import type { ServedModel } from "./kinds/server-kind.js";

export function findModel({ models = [] }: Server, name: string): ServedModel | undefined {
  return models.find((model) => model.name === name) ?? models.find(({ aliases }) => aliases?.includes(name));
}

/** The named model, else the loaded one, else one that a local server can load: a coding model before others. */
export function chooseModel(server: Server, name: string | undefined): ServedModel {
  const { baseUrl, make, models = [] } = server;
  // Lists are often partial, so whether a name exists is left for the server to say.
  if (name)
    return { ...(findModel(server, name) ?? (make?.answersToAnyName && models.length === 1 ? models[0] : {})), name };

  const loaded = models.filter((model) => model.loaded);
  const choices = loaded.length > 0 ? loaded : models;
  const [first] = choices;
  if (first === undefined) {
    const fix = server.models
      ? "load a model there, or name one with --model"
      : "check its address and key, or name a model with --model";
    throw new Refusal(error("no_model", `${make?.name ?? "the server"} at ${baseUrl} lists no model`, { fix }));
  }
  if (make || choices.length === 1) return choices.find((model) => /cod(e|ing)|devstral/i.test(model.name)) ?? first;
  const names = plainLine(choices.map((model) => model.name).join(", "), 300);
  throw new Refusal(
    error("ambiguous_model", `${baseUrl} has ${choices.length} models`, { fix: `name one with --model: ${names}` }),
  );
}
