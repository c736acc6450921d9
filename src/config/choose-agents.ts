import { fieldsOf, type Layer } from "./read-layers.js";
import type { AgentSource, Settings } from "./settings.js";

const defaultTurns = 3;
const defaultMinutes = 30;

/** Which roles an agent plays. A model named in a stronger place displaces an agent named in a weaker one. */
export function chooseAgents(layers: Layer[]): Settings["agents"] {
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
      const { baseUrl, model } = fieldsOf(layer, role);
      if (baseUrl || model) return undefined;
    }
    return otherwise;
  }
  const builder = choose("builder", "agent");
  return { builder, planner: choose("planner", "plannerAgent", builder) };
}
