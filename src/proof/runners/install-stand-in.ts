import { chmodSync, copyFileSync } from "node:fs";
import path from "node:path";
import { packageFile } from "../../workspace/package-file.js";
import type { Invocation } from "../gates/run-script.js";

/** Puts our script for a program first on PATH, where it also meets a call from make or a shell script. */
export function installStandIn(program: string, { script, env }: Invocation, scratch: string): Invocation {
  copyFileSync(packageFile(`assets/runners/${program}.sh`), path.join(scratch, program));
  chmodSync(path.join(scratch, program), 0o755);
  return { script, env: { ...env, PATH: [scratch, env.PATH].join(path.delimiter) } };
}
