import { error, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import type { ModelOptions } from "../model.js";
import { connect } from "./connect.js";
import type { ServerFailure } from "./failure.js";
import { inspectServer, type Server } from "./inspect-server.js";
import type { ServedModel } from "./server-kind.js";

const probeMs = 3_000;

/** The address of the best running server: one with the named model, else a loaded one, else any. Ties go by order. */
export async function discoverServer(
  candidates: string[],
  name: string | undefined,
  { signal, onNotice }: ModelOptions,
): Promise<string | undefined> {
  const found = await Promise.all(
    candidates.map(async (baseUrl) => {
      const connection = connect({ baseUrl });
      const limit = AbortSignal.timeout(probeMs);
      const result = await inspectServer(connection, baseUrl, signal ? AbortSignal.any([signal, limit]) : limit);
      await connection.close();
      if (result.kind === "server" && result.models?.length === 0) {
        onNotice?.(`${result.make?.name ?? "A server"} runs at ${baseUrl}, but has no model.`);
      }
      return { baseUrl, merit: meritOf(result, name) };
    }),
  );
  return found.filter(({ merit }) => merit > 0).sort((a, b) => b.merit - a.merit)[0]?.baseUrl;
}

/** Zero for whatever else listens on such a port, which is never sent any code. */
function meritOf(result: Server | ServerFailure, name: string | undefined): number {
  if (result.kind === "failure") return result.status === 503 && /loading model/i.test(result.reason) ? 2 : 0;
  if (!result.models?.length) return 0;
  if (name !== undefined && findModel(result, name)) return 4;
  return result.models.some(({ loaded }) => loaded !== false) ? 3 : 1;
}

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
