import { homedir } from "node:os";
import path from "node:path";
import type { RoleFields } from "../formats/settings/settings-schema.js";
import { keyVariableOf, providerAt, providerOf, providers } from "./providers.js";
import { hasScheme, type Layer, type Role, roleFields } from "./read-layers.js";
import { type ModelSource, Secret, type ServerSource, type Settings } from "./settings.js";

type Choice = Omit<RoleFields, "apiKeyEnv">;

/** Where each role's model comes from. The other roles have the builder's settings, but for those that they set. */
export function chooseSources(
  layers: Layer[],
  env: NodeJS.ProcessEnv,
): Pick<Settings, "builder" | "planner" | "stronger"> {
  const sourceOf = ({ baseUrl, model, ...limits }: Choice, role: Role): ModelSource => {
    const named = providerOf(model);
    const name = named ? model?.slice(named.length + 1) : model;
    const servers = [...new Set(serversOf({ baseUrl, model }))].map((url): ServerSource => {
      const provider = named ?? providerAt(url);
      return { kind: "server", provider, baseUrl: url, model: name, ...limits, ...findKey(url, role, layers, env) };
    });
    if (servers.length > 1) return { kind: "pool", model, servers, ...limits };
    if (servers[0]) return servers[0];
    if (model && namesItsPlace(model)) return { kind: "embedded", model, ...limits };
    const keysSet = Object.values(providers).flatMap((provider) => keyVariableOf(provider, env) ?? []);
    return { kind: "found", model, ...limits, ...(keysSet.length > 0 && { keysSet }) };
  };
  const setFor = (role: Role): Choice =>
    layers.reduceRight<Choice>((under, layer) => overlay(under, roleFields(layer, role), layer.folder), {});

  const forBuilder = setFor("builder");
  const builder = sourceOf(forBuilder, "builder");
  const beside = (role: Role, inherited: Choice): ModelSource => {
    const own = setFor(role);
    const place = overlay(inherited, own, undefined);
    const sameModel = place.model === forBuilder.model;
    // The builder's limits describe its own server, and its price and temperature its own model.
    const samePlace = `${place.baseUrl}` === `${forBuilder.baseUrl}` && (sameModel || !namesItsPlace(place.model));
    const { concurrency, contextTokens } = samePlace ? place : own;
    const { price, temperature } = samePlace && sameModel ? place : own;
    const choice = { ...place, concurrency, contextTokens, price, temperature };
    const ownKey = layers.some((layer) => roleFields(layer, role).apiKeyEnv);
    return !ownKey && JSON.stringify(choice) === JSON.stringify(forBuilder) ? builder : sourceOf(choice, role);
  };
  const { baseUrl, model } = setFor("stronger");
  return {
    builder,
    planner: beside("planner", forBuilder),
    stronger: baseUrl || model ? beside("stronger", { ...forBuilder, model: undefined }) : undefined,
  };
}

function serversOf({ baseUrl, model }: Choice): string[] | undefined {
  const provider = providerOf(model);
  return baseUrl ?? (provider && [providers[provider].baseUrl]);
}

function namesItsPlace(model: string | undefined): boolean {
  return model !== undefined && (hasScheme(model) || /\.gguf$/i.test(model));
}

/**
 * An address and a model that names its own place both say where to go, so the stronger one displaces the weaker.
 * Given together, the model is a name on that server.
 */
function overlay(under: Choice, over: Choice, folder: string | undefined): Choice {
  const ownPlace = over.baseUrl === undefined && namesItsPlace(over.model);
  const displaced = over.baseUrl !== undefined && under.baseUrl === undefined && namesItsPlace(under.model);
  const model = ownPlace && folder && over.model && !hasScheme(over.model) ? fileFrom(folder, over.model) : over.model;
  // A price for another model, such as a local one's 0,0, would let a hosted one run past any budget.
  const replaced = ownPlace && (under.model ?? under.baseUrl ?? model) !== model;
  const { price, temperature }: Choice = replaced && providerOf(model) ? {} : under;
  return {
    baseUrl: ownPlace ? undefined : (over.baseUrl ?? under.baseUrl),
    model: model ?? (displaced ? undefined : under.model),
    concurrency: over.concurrency ?? under.concurrency,
    contextTokens: over.contextTokens ?? under.contextTokens,
    price: over.price ?? price,
    temperature: over.temperature ?? temperature,
  };
}

function fileFrom(folder: string, file: string): string {
  return file.startsWith("~/") ? path.join(homedir(), file.slice(2)) : path.resolve(folder, file);
}

/** The key that was given for this very server (scheme, host and port), if there is one. */
function findKey(
  baseUrl: string,
  role: Role,
  layers: Layer[],
  env: NodeJS.ProcessEnv,
): Pick<ServerSource, "apiKey" | "missingKey"> {
  const { origin } = new URL(baseUrl);
  const given = [role, "builder" as const].flatMap((each) =>
    layers.flatMap((layer) => grants(layer, each, layers, env)),
  );
  const owner = Object.values(providers).find((provider) => new URL(provider.baseUrl).origin === origin);
  const usual = owner && (keyVariableOf(owner, env) ?? owner.keyVariables[0]);
  const variable = given.find(({ server }) => new URL(server).origin === origin)?.variable ?? usual;
  if (variable === undefined || variable === "none") return {};
  const apiKey = Secret.from(env[variable]);
  return apiKey ? { apiKey } : { missingKey: variable };
}

/**
 * A key is for the server named beside it. One in a flag or a variable with no server beside it is for the server
 * that the user named elsewhere: never for one that the project chose, or one that was found running.
 * One key beside a pool is for all of it, and several keys go to its servers in order.
 */
function grants(
  layer: Layer,
  role: Role,
  layers: Layer[],
  env: NodeJS.ProcessEnv,
): { variable: string; server: string }[] {
  const places = layer.origin === "user" ? [layer] : [layer, ...layers.filter(({ origin }) => origin !== "project")];
  // Whoever has a provider's own key set has exported the general one for some other server.
  const mayFollow = ({ model }: RoleFields): boolean => {
    const provider = providerOf(model);
    return !(
      provider &&
      layer.origin === "environment" &&
      role === "builder" &&
      keyVariableOf(providers[provider], env)
    );
  };
  const named = (each: Role): (string[] | undefined)[] => [
    serversOf(roleFields(layer, each)),
    // A key that was exported for one's own server must not follow a provider's name in a flag.
    ...places.map((place) => roleFields(place, each).baseUrl),
    ...places.map((place) => roleFields(place, each)).map((fields) => (mayFollow(fields) ? serversOf(fields) : [])),
  ];
  const variables = roleFields(layer, role).apiKeyEnv ?? [];
  const servers = [...named(role), ...named("builder")].find(Boolean) ?? [];
  return servers.flatMap((server, index) => {
    const variable = variables[variables.length > 1 ? index : 0];
    return variable ? [{ variable, server }] : [];
  });
}
