import { homedir } from "node:os";
import path from "node:path";
import { type Diagnostic, error } from "../formats/diagnostic.js";
import { readSettings } from "../formats/settings/read-settings.js";
import { type RoleFields, roleSchema, type SettingsFile, settingsSchema } from "../formats/settings/settings-schema.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { dropUntrusted } from "./drop-untrusted.js";
import type { SettingFlags } from "./settings.js";

/** The settings from one place. */
export interface Layer {
  origin: "flags" | "environment" | "project" | "user";
  /** Where its relative paths start. */
  folder: string;
  fields: Partial<SettingsFile>;
  diagnostics: Diagnostic[];
}

export type Role = "builder" | "planner" | "stronger";

export function fieldsOf({ fields }: Layer, role: Role): RoleFields {
  return (role === "builder" ? fields : fields[role]) ?? {};
}

export function userConfigFile(env: NodeJS.ProcessEnv = process.env): string {
  return path.join(env.XDG_CONFIG_HOME || path.join(env.HOME || homedir(), ".config"), "specproof", "config.yaml");
}

/** Every place that settings come from, the strongest first. */
export function readLayers(root: string, flags: SettingFlags, env: NodeJS.ProcessEnv): Layer[] {
  const given = new Map(Object.entries(flags));
  const flagName = (name: string): string => `--${words(name, "-").toLowerCase()}`;
  const variableName = (name: string): string => `SPECPROOF_${words(name, "_").toUpperCase()}`;
  const variable = (name: string): string | undefined => {
    // A variable can hold the key itself, where a flag or a file only names one.
    const keyVariable = variableName(name.replace(/Env$/, ""));
    if (name.endsWith("KeyEnv") && env[keyVariable]) return keyVariable;
    return env[variableName(name)] || undefined;
  };
  return [
    flatLayer("flags", (name) => given.get(name), flagName),
    flatLayer("environment", variable, variableName),
    fileLayer("project", root, "specproof.yaml"),
    fileLayer("user", root, userConfigFile(env)),
  ];
}

const words = (name: string, separator: string): string => name.replace(/[A-Z]/g, `${separator}$&`);
const roleKeys = Object.keys(roleSchema.shape);
const agentKeys = ["agent", "plannerAgent", "agentTurns", "agentMinutes"];
const otherKeys = ["builder", ...agentKeys, "maxTokens", "maxUsd", "maxMinutes", "discover", "sandbox", "passEnv"];
const joined = (role: string, key: string): string => `${role}${key.charAt(0).toUpperCase()}${key.slice(1)}`;

/** Flags and variables spell `planner.model` as one name, and are checked by the files' own schema. */
function flatLayer(origin: Layer["origin"], get: (name: string) => unknown, spell: (name: string) => string): Layer {
  const top = Object.fromEntries([...roleKeys, ...otherKeys].map((key) => [key, get(key)]));
  const role = (name: Role): object => Object.fromEntries(roleKeys.map((key) => [key, get(joined(name, key))]));
  const result = settingsSchema.safeParse({ ...top, planner: role("planner"), stronger: role("stronger") });
  const diagnostics = (result.error?.issues ?? []).map(({ path: [key, inner], message }) => {
    const name = typeof inner === "string" ? joined(String(key), inner) : String(key);
    return error("invalid_setting", `${spell(name)} must be ${message}`);
  });
  return { origin, folder: process.cwd(), fields: result.data ?? {}, diagnostics };
}

function fileLayer(origin: Layer["origin"], root: string, file: string): Layer {
  const folder = path.dirname(path.resolve(root, file));
  const text = readTextIfPresent(root, file);
  if (text === undefined) return { origin, folder, fields: {}, diagnostics: [] };
  const { value, diagnostics, locate } = readSettings(text, file);
  if (value === undefined || origin === "user") return { origin, folder, fields: value ?? {}, diagnostics };
  const { fields, warnings } = dropUntrusted(value, locate);
  return { origin, folder, fields, diagnostics: [...diagnostics, ...warnings] };
}
