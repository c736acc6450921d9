import { prepareDependencies } from "../../environment/packages/install.js";
import { disguiseFor } from "../../environment/settings/disguise.js";
import type { GateName } from "../../formats/verdict.js";
import { createCopy } from "../../workspace/create-copy.js";
import type { GateOptions, GateRun, GateRunOptions, Rules } from "../gates/gate.js";
import { runGates } from "../gates/run-gates.js";

/** Where gates run, and under which rules. */
export interface CopySetting extends GateOptions {
  root: string;
  /** The HEAD of each copy. */
  base: string;
  rules: Rules;
}

export interface TestCopy {
  folder: string;
  /** Gives it its dependencies, which `run` does too. The result is why that failed. */
  install(): Promise<string | undefined>;
  /** An install that failed comes back as the only run. */
  run(
    options?: Pick<
      GateRunOptions,
      "only" | "tests" | "stopsAtFailure" | "suiteSeconds" | "retry" | "memoryMb" | "onGate"
    >,
    limits?: { gates: GateName[]; timeoutSeconds: number },
  ): Promise<GateRun[]>;
}

/** Lends a fresh copy of `tree`, with the dependencies that `installFor` asks for. */
export async function withCopy<T>(
  setting: CopySetting,
  { tree, installFor = tree }: { tree: string; installFor?: string },
  use: (copy: TestCopy) => Promise<T>,
): Promise<T> {
  const { root, base, rules } = setting;
  const dependencies = await prepareDependencies(setting, rules, { base, tree: installFor });
  const carried = { carry: rules.carry, disguise: disguiseFor(setting), dependencies: dependencies.borrows };
  const { folder, remove } = await createCopy(root, { tree, commit: base, base, ...carried });
  let installed: Promise<string | undefined> | undefined;
  const install: TestCopy["install"] = () => {
    installed ??= dependencies.furnish(folder);
    return installed;
  };
  const run: TestCopy["run"] = async (options, limits) => {
    const output = await install();
    if (output !== undefined) {
      const command = rules.setup ?? "installing dependencies";
      const gate = { name: "build", command, script: command } as const;
      return [{ gate, outcome: "missing", output, implicated: [], milliseconds: 0, loadFailures: [] }];
    }
    const gates = rules.gates.filter(({ name }) => limits?.gates.includes(name) ?? true);
    const runs = await runGates(folder, { ...rules, ...limits, gates }, { ...setting, ...options });
    if (!dependencies.mayMend(runs.flatMap(complaintsOf).join("\n"))) return runs;
    installed = dependencies.complete(folder);
    return run(options, limits);
  };
  try {
    return await use({ folder, install, run });
  } finally {
    await remove();
  }
}

function complaintsOf({ outcome, output, loadFailures }: GateRun): string[] {
  return outcome === "passed" ? [] : [output, ...loadFailures.map((failure) => failure.output)];
}

/** For work in two copies at once. Even a failure waits for the other, so that no copy is left behind. */
export async function sideBySide<One, Other>(one: Promise<One>, other: Promise<Other>): Promise<[One, Other]> {
  await Promise.allSettled([one, other]);
  return Promise.all([one, other]);
}
