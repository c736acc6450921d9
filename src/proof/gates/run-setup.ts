import path from "node:path";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import { briefOutput, localise } from "./brief-output.js";
import type { Rules, RunOptions } from "./gate.js";
import { gateEnvironment } from "./gate-environment.js";
import { runScript } from "./run-script.js";

/** Installs dependencies in a copy that was made without them. Returns what went wrong, if anything did. */
export async function runSetup(folder: string, rules: Rules, options: RunOptions): Promise<string | undefined> {
  const { setup: script, timeoutSeconds } = rules;
  if (script === undefined) return undefined;
  // The user's own store is read-only in the sandbox. pnpm 11 renamed its variables.
  const store = path.join(projectCacheFolder(options.root, "tool-caches"), "packages");
  const stores = { npm_config_store_dir: store, pnpm_config_store_dir: store, YARN_GLOBAL_FOLDER: store };
  const env = { ...gateEnvironment(folder, options), ...(/\b(pnpm|yarn)\b/.test(script) && stores) };
  const { exitCode, timedOut, output } = await withScratchFolder((scratch) =>
    runScript({ script, env }, { folder, scratch, timeoutSeconds }, options),
  );
  if (exitCode === 0) return undefined;
  const ending = timedOut ? `was stopped after ${timeoutSeconds} s` : "failed";
  return `${script} ${ending}\n${briefOutput(localise(output, folder))}`.trim();
}
