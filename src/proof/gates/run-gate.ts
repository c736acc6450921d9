import path from "node:path";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import { runners } from "../runners/index.js";
import { localise } from "./brief-output.js";
import { expandWorkspaces } from "./expand-workspaces.js";
import { filesNamedIn } from "./files-named-in.js";
import type { Gate, GateRun, RunOptions } from "./gate.js";
import { gateEnvironment } from "./gate-environment.js";
import { mapCommands } from "./map-commands.js";
import { folderFiles } from "./project-files.js";
import { readWorkspace } from "./read-workspace.js";
import { runScript } from "./run-script.js";
import { spareTests } from "./spare-tests.js";

const commandNotFound = 127;

/** One run of one gate, with its runner's adapter around it. */
export function runGate(folder: string, gate: Gate, timeoutSeconds: number, options: RunOptions): Promise<GateRun> {
  return withScratchFolder(async (scratch) => {
    const runner = runners.find(({ name }) => name === gate.runner);
    const setting = { gate, root: options.root, folder, scratch, only: options.only };
    const script = await scriptIn(folder, gate, options);
    const env = gateEnvironment(folder, options);
    const plain = { script: env.VIRTUAL_ENV === path.join(folder, ".venv") ? withoutUv(script) : script, env };
    const adapters = runners.filter((one) => one === runner || (one.isJavaScript && runner?.isJavaScript));
    const invocation = adapters.reduce((so, adapter) => adapter.instrument(so, setting), plain);

    options.onGate?.(gate.command);
    const started = performance.now();
    const ended = await runScript(invocation, { folder, scratch, timeoutSeconds }, options);
    const milliseconds = Math.round(performance.now() - started);

    const report = await runner?.readReport(setting);
    const output = localise(ended.output, folder);
    const missing = report === undefined && (ended.exitCode === commandNotFound || runner?.notInstalled?.test(output));
    const failure = ended.timedOut ? "timed_out" : missing ? "missing" : "failed";
    const outcome = ended.exitCode === 0 ? "passed" : failure;
    const implicated = outcome === "passed" ? [] : filesNamedIn(output, folder);
    return { gate, outcome, output, implicated, milliseconds, loadFailures: [], ...report };
  });
}

async function scriptIn(folder: string, { script, packages }: Gate, { only }: RunOptions): Promise<string> {
  const whole = packages ? expandWorkspaces(script, await readWorkspace(folderFiles(folder)), packages).script : script;
  return only === undefined ? whole : spareTests(whole);
}

/** With no sync, `uv run` only puts `.venv` first on PATH, where it already is. So uv need not be installed. */
function withoutUv(script: string): string {
  return mapCommands(script, ([program, verb, ...rest]) => {
    if (program !== "uv" || verb !== "run") return undefined;
    const command = rest.slice(rest.findIndex((word) => !/^(-q|--(frozen|locked|no-sync|offline|quiet)?)$/.test(word)));
    if (command[0] === undefined || /^-|\.py$/.test(command[0])) return undefined;
    // A virtualenv that borrows the system's packages has no script for them.
    return [...(command[0] === "pytest" ? ["python3", "-m"] : []), ...command].join(" ");
  });
}
