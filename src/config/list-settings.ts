import { ruleKeys } from "../formats/settings/read-settings.js";
import { type Layer, readLayers } from "./read-layers.js";
import type { SettingFlags } from "./settings.js";

export interface SettingInForce {
  name: string;
  value: string;
  from: Layer["origin"];
}

/** Each setting that was given, from the place that wins. */
export function listSettings(root: string, flags: SettingFlags, env: NodeJS.ProcessEnv): SettingInForce[] {
  const winners = new Map<string, SettingInForce>();
  for (const { origin, fields } of readLayers(root, flags, env)) {
    const { planner = {}, stronger = {}, ...top } = fields;
    for (const [prefix, section] of Object.entries({ "": top, "planner.": planner, "stronger.": stronger })) {
      for (const [key, value] of Object.entries(section)) {
        if (value === undefined || key === "version" || ruleKeys.includes(key)) continue;
        const name = prefix + key;
        const winner = winners.get(name);
        const lowerBudget = key.startsWith("max") && winner?.from === "project" && Number(value) < Number(winner.value);
        if (!winner || lowerBudget) winners.set(name, { name, value: show(key, value, env), from: origin });
      }
    }
  }
  return [...winners.values()];
}

function show(key: string, value: unknown, env: NodeJS.ProcessEnv): string {
  // An agent's arguments may hold a key.
  if (key === "agent" || key === "plannerAgent") return String(value).replace(/\s.*/s, " …");
  const items = typeof value === "object" && value !== null ? Object.values(value).map(String) : [String(value)];
  // What names no variable may be a key that was pasted in its place.
  const safe = (item: string): string => (key !== "apiKeyEnv" || item === "none" || item in env ? item : "(not set)");
  return items.map(safe).join(", ") || "none";
}
