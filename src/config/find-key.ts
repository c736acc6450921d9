import type { Layer } from "./read-layers.js";
import { Secret } from "./secret.js";
import type { ServerSource } from "./settings.js";

export type Role = "builder" | "planner";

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
  const roles: Role[] = role === "planner" ? ["planner", "builder"] : ["builder"];
  const given = roles.flatMap((each) => layers.map((layer) => grant(layer, each, layers)));
  const variable =
    given.find(({ variable, server }) => variable && server && new URL(server).origin === origin)?.variable ??
    vendorVariables[origin];
  if (variable === undefined) return {};
  const apiKey = Secret.from(env[variable]);
  return apiKey ? { apiKey } : { missingKey: variable };
}

/**
 * A key is for the server named beside it. One in a flag or a variable with no server beside it is for the server
 * that the user named elsewhere: never for one that the project chose, or one that was found running.
 */
function grant(layer: Layer, role: Role, layers: Layer[]): { variable?: string; server?: string } {
  const places = layer.origin === "user" ? [layer] : [layer, ...layers.filter(({ origin }) => origin !== "project")];
  const servers = (each: Role): (string | undefined)[] =>
    places.map(({ fields }) => {
      const { baseUrl, model } = (each === "planner" ? fields.planner : fields) ?? {};
      return baseUrl ?? (model?.startsWith("anthropic:") ? anthropicUrl : undefined);
    });
  const variable = (role === "planner" ? layer.fields.planner : layer.fields)?.apiKeyEnv;
  return { variable, server: [...servers(role), ...servers("builder")].find(Boolean) };
}
