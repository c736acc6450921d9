import { homedir } from "node:os";
import path from "node:path";
import type { RoleFields } from "../formats/settings/settings-schema.js";
import { anthropicUrl, findKey } from "./find-key.js";
import { fieldsOf, type Layer, type Role } from "./read-layers.js";
import { schemeOf } from "./scheme-of.js";
import type { ModelSource, ServerSource, Settings } from "./settings.js";

type Choice = Omit<RoleFields, "apiKeyEnv">;

/** Where each role's model comes from. The other roles have the builder's settings, but for those that they set. */
export function chooseSources(
  layers: Layer[],
  env: NodeJS.ProcessEnv,
): Pick<Settings, "builder" | "planner" | "stronger"> {
  const sourceOf = ({ baseUrl, model, ...limits }: Choice, role: Role): ModelSource => {
    const prefixed = model?.startsWith("anthropic:");
    const servers = [...new Set(baseUrl ?? (prefixed ? [anthropicUrl] : []))].map((url): ServerSource => {
      const api = prefixed || new URL(url).origin === new URL(anthropicUrl).origin ? "anthropic" : "openai";
      const name = model?.replace(/^anthropic:/, "");
      return { kind: "server", api, baseUrl: url, model: name, ...limits, ...findKey(url, role, layers, env) };
    });
    if (servers.length > 1) return { kind: "pool", model, servers, ...limits };
    if (servers[0]) return servers[0];
    return model && namesItsPlace(model) ? { kind: "embedded", model, ...limits } : { kind: "found", model, ...limits };
  };
  const setFor = (role: Role): Choice =>
    layers.reduceRight<Choice>((under, layer) => overlay(under, fieldsOf(layer, role), layer.folder), {});

  const forBuilder = setFor("builder");
  const builder = sourceOf(forBuilder, "builder");
  const beside = (role: Role, inherited: Choice): ModelSource => {
    const own = setFor(role);
    const place = overlay(inherited, own, undefined);
    const sameModel = place.model === forBuilder.model;
    // The builder's limits describe its own server, and its price its own model.
    const samePlace = `${place.baseUrl}` === `${forBuilder.baseUrl}` && (sameModel || !namesItsPlace(place.model));
    const { concurrency, contextTokens } = samePlace ? place : own;
    const choice = { ...place, concurrency, contextTokens, price: samePlace && sameModel ? place.price : own.price };
    const ownKey = layers.some((layer) => fieldsOf(layer, role).apiKeyEnv);
    return !ownKey && JSON.stringify(choice) === JSON.stringify(forBuilder) ? builder : sourceOf(choice, role);
  };
  const { baseUrl, model } = setFor("stronger");
  return {
    builder,
    planner: beside("planner", forBuilder),
    stronger: baseUrl || model ? beside("stronger", { ...forBuilder, model: undefined }) : undefined,
  };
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
    price: over.price ?? under.price,
  };
}

function fileFrom(folder: string, file: string): string {
  return file.startsWith("~/") ? path.join(homedir(), file.slice(2)) : path.resolve(folder, file);
}
