import { guardInPlace } from "../../workspace/guard-in-place.js";
import { type ProcessResult, runProcess } from "../../workspace/run-process.js";
import { hasSandbox, sandboxArguments } from "../../workspace/sandbox.js";
import type { RunOptions } from "./gate.js";

export interface Invocation {
  script: string;
  env: NodeJS.ProcessEnv;
}

/** The one place where a project's commands are started. */
export async function runScript(
  { script, env }: Invocation,
  { folder, scratch, timeoutSeconds }: { folder: string; scratch: string; timeoutSeconds: number },
  { root, sandbox, signal, onNotice, untrusted }: RunOptions,
): Promise<ProcessResult> {
  const confined = sandbox && (await hasSandbox(onNotice));
  const prefix = confined ? await sandboxArguments({ root, folder, scratch, env, untrusted }) : [];
  const run = () => runProcess([...prefix, "/bin/sh", "-c", script], { cwd: folder, env, timeoutSeconds, signal });
  return confined && folder === root ? guardInPlace(root, run, onNotice) : run();
}
