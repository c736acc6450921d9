import { createCopy } from "../../workspace/create-copy.js";
import type { GateOptions } from "../gate-options.js";
import type { GateRun, Rules, RunOptions } from "../gates/gate.js";
import { runGates } from "../gates/run-gates.js";
import { runSetup } from "../gates/run-setup.js";
import { planInstall } from "./plan-install.js";

/** Where gates run, and under which rules. */
export interface Bench extends GateOptions {
  root: string;
  /** The HEAD of each copy. */
  base: string;
  rules: Rules;
}

export interface TestCopy {
  folder: string;
  /** A set-up that failed comes back as the only run. */
  run(options?: Pick<RunOptions, "only" | "retry">): Promise<GateRun[]>;
}

export const installFolders = ["node_modules", ".venv"];

const lacksPackage = /Cannot find (module|package|type definition file for) '[^./]|: (command )?not found$/m;

/** Lends a fresh copy of `tree`. Its dependencies are the user's, unless those are not what `installFor` asks for. */
export async function withCopy<T>(
  bench: Bench,
  { tree, installFor = tree }: { tree: string; installFor?: string },
  use: (copy: TestCopy) => Promise<T>,
): Promise<T> {
  const { root, base, rules } = bench;
  let plan = await planInstall(bench, installFor);
  const dependencies = plan !== "install";
  const { folder, remove } = await createCopy(root, { tree, commit: base, base, carry: rules.carry, dependencies });
  let setUp: Promise<string | undefined> | undefined;
  const run: TestCopy["run"] = async (options) => {
    if (plan === "install") setUp ??= runSetup(folder, rules, bench);
    const output = await setUp;
    if (output !== undefined) {
      const command = rules.setup ?? "";
      const gate = { name: "build", command, script: command } as const;
      return [{ gate, outcome: "missing", output, implicated: [], milliseconds: 0, loadFailures: [] }];
    }
    const runs = await runGates(folder, rules, { ...bench, ...options });
    if (plan !== "on_demand" || !runs.some(lacksDependency)) return runs;
    plan = "install";
    return run(options);
  };
  try {
    return await use({ folder, run });
  } finally {
    await remove();
  }
}

function lacksDependency({ outcome, output, loadFailures }: GateRun): boolean {
  const texts = [output, ...loadFailures.map((failure) => failure.output)];
  return outcome === "missing" || (outcome === "failed" && texts.some((text) => lacksPackage.test(text)));
}
