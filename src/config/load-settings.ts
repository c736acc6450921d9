import { homedir } from "node:os";
import { type Diagnostic, hasErrors, Refusal } from "../formats/diagnostic.js";
import type { SettingsFile } from "../formats/settings/settings-schema.js";
import { chooseSources } from "./choose-sources.js";
import { type Layer, readLayers, roleFields } from "./read-layers.js";
import {
  type AgentSource,
  type PermissionFlags,
  type Permissions,
  Secret,
  type SettingFlags,
  type Settings,
} from "./settings.js";

/** LM Studio, Ollama and llama-server. */
const usualServers = [1234, 11434, 8080, 9931].map((port) => `http://127.0.0.1:${port}`);

/** Flags beat SPECPROOF_ variables, then the project's specproof.yaml, then the user's config. */
export function loadSettings(
  root: string,
  flags: SettingFlags,
  env: NodeJS.ProcessEnv = process.env,
): { settings: Settings; diagnostics: Diagnostic[] } {
  const layers = readLayers(root, flags, env);
  const diagnostics = layers.flatMap((layer) => layer.diagnostics);
  if (hasErrors(diagnostics)) throw new Refusal(diagnostics);
  const strongest = <Key extends keyof SettingsFile>(key: Key): Partial<SettingsFile>[Key] | undefined =>
    layers.find(({ fields }) => fields[key] !== undefined)?.fields[key];
  const limit = (key: "maxTokens" | "maxUsd" | "maxMinutes"): number | undefined => {
    const [first, ...weaker] = layers.filter(({ fields }) => fields[key] !== undefined);
    // A project's file may lower the user's budget, but not raise it.
    const binding = first?.origin === "project" ? [first, ...weaker] : [first];
    return first && Math.min(...binding.map((layer) => layer?.fields[key] ?? Infinity));
  };
  const [sources, agents] = [chooseSources(layers, env), chooseAgents(layers)];
  const separatePlanner = sources.planner !== sources.builder || agents.planner !== undefined;
  const settings = {
    ...sources,
    agents,
    wish: { builder: strongest("builder") ?? "auto", separatePlanner },
    budget: { tokens: limit("maxTokens"), usd: limit("maxUsd"), minutes: limit("maxMinutes") },
    discover: strongest("discover") ?? usualServers,
    hub: {
      endpoint: env.HF_ENDPOINT?.replace(/\/$/, "") || "https://huggingface.co",
      token: Secret.from(env.HF_TOKEN),
    },
    permissions: {
      sandbox: strongest("sandbox") ?? true,
      offline: flags.offline,
      passEnv: strongest("passEnv") ?? [],
      allowNet: layers.flatMap(({ fields }) => fields.allowNet ?? []),
      allowRead: layers
        .flatMap(({ fields }) => fields.allowRead ?? [])
        .map((file) => file.replace(/^~(?=\/)/, homedir)),
      limits: { memoryMb: strongest("maxMemoryMb"), processes: strongest("maxProcesses") },
    },
    deep: strongest("deep") ?? true,
  };
  return { settings, diagnostics };
}

const defaultTurns = 3;
const defaultMinutes = 30;

/** Which roles an agent plays. A model named in a stronger place displaces an agent named in a weaker one. */
function chooseAgents(layers: Layer[]): Settings["agents"] {
  const strongest = (key: "agentTurns" | "agentMinutes" | "concurrency"): number | undefined =>
    layers.find(({ fields }) => fields[key] !== undefined)?.fields[key];
  const limits = {
    turns: strongest("agentTurns") ?? defaultTurns,
    minutes: strongest("agentMinutes") ?? defaultMinutes,
    slots: strongest("concurrency") ?? 1,
  };
  function choose(role: "builder" | "planner", key: "agent" | "plannerAgent", otherwise?: AgentSource) {
    for (const layer of layers) {
      const command = layer.fields[key];
      if (command !== undefined) return command === "none" ? undefined : { command, folder: layer.folder, ...limits };
      const { baseUrl, model } = roleFields(layer, role);
      if (baseUrl || model) return undefined;
    }
    return otherwise;
  }
  const builder = choose("builder", "agent");
  return { builder, planner: choose("planner", "plannerAgent", builder) };
}

/** The settings of a command that runs a project's code and asks no model. */
export function loadPermissions(
  root: string,
  { sandbox, offline, allowNet, allowRead }: PermissionFlags,
): { permissions: Permissions; diagnostics: Diagnostic[] } {
  const { settings, diagnostics } = loadSettings(root, { sandbox, offline, allowNet, allowRead });
  return { permissions: settings.permissions, diagnostics };
}
