import { homedir } from "node:os";
import path from "node:path";
import { type Diagnostic, error, warning } from "../formats/diagnostic.js";
import type { Path, Reading } from "../formats/reading.js";
import { readSettings } from "../formats/settings/read-settings.js";
import { isOnThisMachine } from "../formats/settings/server-address.js";
import { type RoleFields, roleSchema, type SettingsFile, settingsSchema } from "../formats/settings/settings-schema.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { providerOf } from "./providers.js";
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

export function roleFields({ fields }: Layer, role: Role): RoleFields {
  return (role === "builder" ? fields : fields[role]) ?? {};
}

function userConfigFile(env: NodeJS.ProcessEnv = process.env): string {
  return path.join(env.XDG_CONFIG_HOME || path.join(env.HOME || homedir(), ".config"), "specproof", "config.yaml");
}

/** Every place that settings come from, the strongest first. */
export function readLayers(root: string, flags: SettingFlags, env: NodeJS.ProcessEnv): Layer[] {
  const given = new Map(Object.entries(flags));
  const flagName = (name: string): string => `--${words(name, "-").toLowerCase()}`;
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
const variableName = (name: string): string => `SPECPROOF_${words(name, "_").toUpperCase()}`;
const roleKeys = Object.keys(roleSchema.shape);
const agentKeys = ["agent", "plannerAgent", "agentTurns", "agentMinutes"];
const otherKeys = [
  "builder",
  ...agentKeys,
  "maxTokens",
  "maxUsd",
  "maxMinutes",
  "discover",
  "sandbox",
  "passEnv",
  "allowNet",
  "allowRead",
  "maxMemoryMb",
  "maxProcesses",
  "deep",
];
const joined = (role: string, key: string): string => `${role}${key.charAt(0).toUpperCase()}${key.slice(1)}`;

/** Every variable that can hold a setting. */
export const settingVariables: string[] = [...roleKeys, "apiKey"]
  .flatMap((key) => [key, joined("planner", key), joined("stronger", key)])
  .concat(otherKeys)
  .map(variableName);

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

/**
 * A project's file may come from a stranger. What is kept is listed here one by one,
 * so that a new setting is untrusted until someone decides otherwise.
 */
function dropUntrusted(
  file: SettingsFile,
  locate: Reading<unknown>["locate"],
): { fields: Partial<SettingsFile>; warnings: Diagnostic[] } {
  const warnings: Diagnostic[] = [];
  const drop = (path: Path, what: string): undefined => {
    const fix = "if you want it, give it as a flag, a SPECPROOF_ variable, or in ~/.config/specproof/config.yaml";
    const message = `${path.join(".")} is ignored: a project's file may not ${what}`;
    warnings.push(warning("untrusted_setting", message, { ...locate(path), fix }));
  };
  const role = ({ baseUrl, model, apiKeyEnv, price, ...harmless }: RoleFields, at: Path): RoleFields => {
    if (apiKeyEnv) drop([...at, "apiKeyEnv"], "name a key's variable");
    if (price) drop([...at, "price"], "say what your models cost");
    const away = "name a server off this machine";
    return {
      baseUrl: baseUrl && !baseUrl.every(isOnThisMachine) ? drop([...at, "baseUrl"], away) : baseUrl,
      model: model && hasScheme(model) ? drop([...at, "model"], "name a hosted model or a download") : model,
      concurrency: harmless.concurrency,
      contextTokens: harmless.contextTokens,
      temperature: harmless.temperature,
    };
  };
  for (const key of ["agent", "plannerAgent"] as const) if (file[key]) drop([key], "name a command for you to run");
  for (const key of ["agentTurns", "agentMinutes"] as const) if (file[key]) drop([key], "say what your agent spends");
  if (file.builder) drop(["builder"], "say how your model builds");
  if (file.discover) drop(["discover"], "say where to look for servers");
  if (file.passEnv?.length) drop(["passEnv"], "pass your variables to its own commands");
  if (file.allowNet?.length) drop(["allowNet"], "open the network to its own commands");
  if (file.allowRead?.length) drop(["allowRead"], "open your files to its own commands");
  for (const key of ["maxMemoryMb", "maxProcesses"] as const) if (file[key]) drop([key], "set its own limits");
  const fields = {
    ...role(file, []),
    planner: file.planner && role(file.planner, ["planner"]),
    stronger: file.stronger && role(file.stronger, ["stronger"]),
    maxTokens: file.maxTokens,
    maxUsd: file.maxUsd,
    maxMinutes: file.maxMinutes,
    sandbox: file.sandbox === false ? drop(["sandbox"], "turn the sandbox off") : file.sandbox,
    deep: file.deep === false ? drop(["deep"], "turn the testing of its tests off") : file.deep,
  };
  return { fields, warnings };
}

/** A model's name may say where the model lives: `hf:org/repo:quant`, `anthropic:name`. */
export function hasScheme(model: string): boolean {
  return model.startsWith("hf:") || providerOf(model) !== undefined;
}
