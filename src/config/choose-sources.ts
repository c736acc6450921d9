import { homedir } from "node:os";
import path from "node:path";
import type { RoleFields } from "../formats/settings/settings-schema.js";
import { anthropicUrl, findKey, type Role } from "./find-key.js";
import type { Layer } from "./read-layers.js";
import { schemeOf } from "./scheme-of.js";
import type { ModelSource, Settings } from "./settings.js";

type Choice = Omit<RoleFields, "apiKeyEnv">;

/** Where each role's model comes from. The planner has the builder's settings, but for those that it sets itself. */
export function chooseSources(layers: Layer[], env: NodeJS.ProcessEnv): Pick<Settings, "builder" | "planner"> {
  const sourceOf = (choice: Choice, role: Role): ModelSource => {
    const { baseUrl, model, ...limits } = choice;
    if (model?.startsWith("anthropic:") || (baseUrl && new URL(baseUrl).origin === new URL(anthropicUrl).origin)) {
      const url = baseUrl ?? anthropicUrl;
      const name = model?.replace(/^anthropic:/, "");
      return {
        kind: "server",
        api: "anthropic",
        baseUrl: url,
        model: name,
        ...limits,
        ...findKey(url, role, layers, env),
      };
    }
    if (baseUrl)
      return { kind: "server", api: "openai", baseUrl, model, ...limits, ...findKey(baseUrl, role, layers, env) };
    return model && namesItsPlace(model) ? { kind: "embedded", model, ...limits } : { kind: "found", model, ...limits };
  };

  const weakestFirst = layers.toReversed();
  const forBuilder = weakestFirst.reduce<Choice>((under, { fields, folder }) => overlay(under, fields, folder), {});
  const own = weakestFirst.reduce<Choice>(
    (under, { fields, folder }) => overlay(under, fields.planner ?? {}, folder),
    {},
  );
  const place = overlay(forBuilder, own, undefined);
  // The builder's limits describe its own server, and say nothing of another.
  const samePlace =
    place.baseUrl === forBuilder.baseUrl && (place.model === forBuilder.model || !namesItsPlace(place.model));
  const forPlanner = samePlace ? place : { ...place, concurrency: own.concurrency, contextTokens: own.contextTokens };

  const builder = sourceOf(forBuilder, "builder");
  const ownKey = layers.some(({ fields }) => fields.planner?.apiKeyEnv);
  const same = !ownKey && JSON.stringify(forPlanner) === JSON.stringify(forBuilder);
  return { builder, planner: same ? builder : sourceOf(forPlanner, "planner") };
}

function namesItsPlace(model: string | undefined): boolean {
  return model !== undefined && (schemeOf(model) !== undefined || /\.gguf$/i.test(model));
}

/**
 * An address and a model that names its own place both say where to go, so the stronger one displaces the weaker.
 * Given together, the model is a name on that server.
 */
function overlay(under: Choice, over: Choice, folder: string | undefined): Choice {
  const ownPlace = over.baseUrl === undefined && namesItsPlace(over.model);
  const displaced = over.baseUrl !== undefined && under.baseUrl === undefined && namesItsPlace(under.model);
  const model = ownPlace && folder && over.model && !schemeOf(over.model) ? fileFrom(folder, over.model) : over.model;
  return {
    baseUrl: ownPlace ? undefined : (over.baseUrl ?? under.baseUrl),
    model: model ?? (displaced ? undefined : under.model),
    concurrency: over.concurrency ?? under.concurrency,
    contextTokens: over.contextTokens ?? under.contextTokens,
  };
}

function fileFrom(folder: string, file: string): string {
  return file.startsWith("~/") ? path.join(homedir(), file.slice(2)) : path.resolve(folder, file);
}
