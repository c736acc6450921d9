import { fieldsOf, type Layer, type Role } from "./read-layers.js";
import { Secret } from "./secret.js";
import type { ServerSource } from "./settings.js";

export const anthropicUrl = "https://api.anthropic.com/v1";

const vendorVariables: Record<string, string> = {
  "https://api.anthropic.com": "ANTHROPIC_API_KEY",
  "https://api.openai.com": "OPENAI_API_KEY",
};

/** The key that was given for this very server (scheme, host and port), if there is one. */
export function findKey(
  baseUrl: string,
  role: Role,
  layers: Layer[],
  env: NodeJS.ProcessEnv,
): Pick<ServerSource, "apiKey" | "missingKey"> {
  const { origin } = new URL(baseUrl);
  const given = [role, "builder" as const].flatMap((each) => layers.flatMap((layer) => grants(layer, each, layers)));
  const variable = given.find(({ server }) => new URL(server).origin === origin)?.variable ?? vendorVariables[origin];
  if (variable === undefined || variable === "none") return {};
  const apiKey = Secret.from(env[variable]);
  return apiKey ? { apiKey } : { missingKey: variable };
}

/**
 * A key is for the server named beside it. One in a flag or a variable with no server beside it is for the server
 * that the user named elsewhere: never for one that the project chose, or one that was found running.
 * One key beside a pool is for all of it, and several keys go to its servers in order.
 */
function grants(layer: Layer, role: Role, layers: Layer[]): { variable: string; server: string }[] {
  const places = layer.origin === "user" ? [layer] : [layer, ...layers.filter(({ origin }) => origin !== "project")];
  const named = (each: Role): (string[] | undefined)[] =>
    places.map((place) => {
      const { baseUrl, model } = fieldsOf(place, each);
      return baseUrl ?? (model?.startsWith("anthropic:") ? [anthropicUrl] : undefined);
    });
  const variables = fieldsOf(layer, role).apiKeyEnv ?? [];
  const servers = [...named(role), ...named("builder")].find(Boolean) ?? [];
  return servers.flatMap((server, index) => {
    const variable = variables[variables.length > 1 ? index : 0];
    return variable ? [{ variable, server }] : [];
  });
}
