import type { Settings } from "../config/settings.js";
import type { ModelOptions } from "../models/model.js";
import { type Models, openModels } from "../models/open-models.js";

/** The models of `openModels`, with an agent in each role that has one. No server is looked for on its behalf. */
export function openRoles(root: string, settings: Settings, options: ModelOptions): Models {
  const models = openModels(settings, options);
  const open = (role: "builder" | "planner"): Models["builder"] => {
    const source = settings.agents[role];
    return source ? async () => new (await import("./agent.js")).Agent(root, source) : models[role];
  };
  return { ...models, builder: open("builder"), planner: open("planner") };
}
