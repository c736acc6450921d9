import { suggestForName } from "../config/providers.js";
import type { Limits, ModelSource, Settings } from "../config/settings.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { cancelled, type Model, type ModelOptions, type Stop } from "./model.js";
import { costOf } from "./prices.js";

export interface Models {
  builder(): Promise<Model>;
  planner(): Promise<Model>;
  /** Absent unless the user set one. */
  stronger?: () => Promise<Model>;
  close(): Promise<void>;
}

/**
 * Opens each role's model when it is first asked for. Settings that lead to no model are a Refusal.
 * A server that is down or turns us away gives a model that answers with that Stop, so that the run can be resumed.
 */
export function openModels(settings: Settings, options: ModelOptions = {}): Models {
  const closing = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, closing.signal]) : closing.signal;
  const opened = new Map<ModelSource, Promise<Model>>();
  const modelOf = (source: ModelSource): Promise<Model> => {
    const model =
      opened.get(source) ??
      open(source, settings, { ...options, signal }).then((result) =>
        "ask" in result ? withChoices(result, source) : stopped(source, result),
      );
    opened.set(source, model);
    return model;
  };
  const { stronger } = settings;
  return {
    builder: () => modelOf(settings.builder),
    planner: () => modelOf(settings.planner),
    ...(stronger && { stronger: () => modelOf(stronger) }),
    async close() {
      closing.abort();
      await Promise.allSettled([...opened.values()].map(async (model) => (await model).close()));
    },
  };
}

async function open(source: ModelSource, settings: Settings, options: ModelOptions): Promise<Model | Stop> {
  const embedded = async (model: string | undefined, limits: Limits): Promise<Model | Stop> =>
    (await import("./embedded/open-embedded.js")).openEmbedded(model, limits, settings.hub, options);
  if (source.kind === "embedded") return embedded(source.model, source);

  if (source.kind === "pool") return (await import("./servers/open-pool.js")).openPool(source, options);

  const { openServer } = await import("./servers/open-server.js");
  if (source.kind === "server") return openServer(source, options);

  const { discoverServer } = await import("./servers/discover-server.js");
  const baseUrl = await discoverServer(settings.discover, source.model, options);
  if (options.signal?.aborted) return cancelled;
  if (baseUrl !== undefined) return openServer({ ...source, kind: "server", baseUrl }, options, true);
  if (source.model === undefined) return embedded(undefined, source);
  throw new Refusal(noServerFor(source.model));
}

export function noServerFor(model: string): Diagnostic {
  const fix = `start the server or give --base-url; for a hosted model, write ${suggestForName(model)}; to run one without a server, name a .gguf file or hf:org/repo:quant`;
  return error("no_model", `no running server was found for the model ${model}`, { fix });
}

/** The user's own temperature and price, whatever serves the model. */
function withChoices(model: Model, { temperature, price }: Limits): Model {
  if (temperature === undefined && price === undefined) return model;
  const ask: Model["ask"] = async (request) => {
    const result = await model.ask({ ...request, temperature: temperature ?? request.temperature });
    return result.kind === "stop" ? result : { ...result, usd: costOf(result, price) };
  };
  return { ...model, ask };
}

function stopped({ model = "unavailable", concurrency = 1, contextTokens }: ModelSource, stop: Stop): Model {
  return { name: model, slots: concurrency, contextTokens, stop, ask: async () => stop, close: async () => {} };
}
