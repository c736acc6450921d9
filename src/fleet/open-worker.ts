import type { ActionOptions } from "../actions/outcome.js";
import type { RunOptions } from "../actions/run.js";
import { Agent, openRoles } from "../builders/agent/agent.js";
import { loadSettings } from "../config/load-settings.js";
import type { SettingFlags } from "../config/settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import type { Models } from "../models/open-models.js";
import { findProject } from "../workspace/find-project.js";
import { resolveCommit } from "../workspace/git.js";
import type { WorkerSetting } from "./do-job.js";
import { Remote } from "./remote.js";

export interface OpenWorkerOptions
  extends ActionOptions,
    SettingFlags,
    Pick<RunOptions, "listener" | "signal" | "onNotice"> {
  remote: string;
}

/** Readies this clone for a fleet's jobs. What would fail every one of them is refused now, before it can take any. */
export async function openWorker(
  options: OpenWorkerOptions,
): Promise<{ setting: WorkerSetting; slots: number; diagnostics: Diagnostic[] }> {
  const { listener, onNotice } = options;
  const root = findProject(options);
  if ((await resolveCommit(root, "HEAD")) === undefined) {
    const fix = "clone the project, install its dependencies, and start the worker there";
    throw new Refusal(error("no_commit", "a worker needs a clone of the project", { fix }));
  }
  const remote = new Remote(root, options.remote);
  await remote.list(["HEAD"]);
  const { settings, diagnostics } = loadSettings(root, options);
  const permissions = await permitModel(settings.permissions);
  const models = openRoles(root, settings, options);
  const slots = await openEveryRole(models).catch(async (thrown: unknown) => {
    await models.close();
    throw thrown;
  });
  const [gates, { allowRead }] = [{ ...permissions, onNotice }, permissions];
  return { setting: { root, remote, models, wish: settings.wish, gates, allowRead, listener }, slots, diagnostics };
}

/** Returns the builder's slots. A model that fails to open stays failed, so none may be left to open during a job. */
async function openEveryRole(models: Models): Promise<number> {
  const builder = await models.builder();
  const roles = builder instanceof Agent ? [] : [models.builder, models.planner, models.stronger];
  for (const open of roles) {
    const stop = (await open?.())?.stop;
    if (stop) throw new Refusal(error(stop.code, stop.reason, { fix: stop.fix }));
  }
  return builder.slots;
}
