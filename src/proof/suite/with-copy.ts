import path from "node:path";
import { prepareDependencies } from "../../environment/packages/install.js";
import { disguiseFor } from "../../environment/settings/disguise.js";
import type { GateName } from "../../formats/verdict.js";
import { createCopy } from "../../workspace/create-copy.js";
import { locateRepository, topOf } from "../../workspace/git.js";
import type { GateOptions, GateRun, GateRunOptions, Rules } from "../gates/gate.js";
import { runGates } from "../gates/run-gates.js";
import { editFile, recordSlate, restoreSlate, type Slate } from "./slate.js";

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
  run(options?: CopyRunOptions, limits?: { gates: GateName[]; timeoutSeconds: number }): Promise<GateRun[]>;
}

interface CopyRunOptions
  extends Pick<
    GateRunOptions,
    "only" | "tests" | "stopsAtFailure" | "suiteSeconds" | "testSeconds" | "retry" | "memoryMb" | "onGate"
  > {
  /** Texts for some files. Such a run starts from a clean slate: nothing is left of an earlier one, or of its edits. */
  edits?: ReadonlyMap<string, string>;
}

interface Trees {
  tree: string;
  /** The tree whose dependencies it gets. */
  installFor?: string;
}

/** Lends a fresh copy of `tree`. */
export async function withCopy<T>(setting: CopySetting, trees: Trees, use: (copy: TestCopy) => Promise<T>): Promise<T> {
  const copy = await openTestCopy(setting, trees);
  try {
    return await use(copy);
  } finally {
    await copy.remove();
  }
}

export async function openTestCopy(
  setting: CopySetting,
  { tree, installFor = tree }: Trees,
): Promise<TestCopy & { remove(): Promise<void> }> {
  const { root, base, rules } = setting;
  const create = async (top?: string) => {
    const dependencies = await prepareDependencies(setting, rules, { base, tree: installFor });
    const carried = { carry: rules.carry, disguise: disguiseFor(setting), dependencies: dependencies.borrows };
    return { dependencies, ...(await createCopy(root, { tree, commit: base, base, folder: top, ...carried })) };
  };
  let { dependencies, folder, remove } = await create();
  const top = topOf(folder, await locateRepository(root));
  let installed: Promise<string | undefined> | undefined;
  let slate: Slate | undefined;

  const install: TestCopy["install"] = () => {
    installed ??= dependencies.furnish(folder);
    return installed;
  };
  const run: TestCopy["run"] = async (options = {}, limits = undefined) => {
    const { edits } = options;
    if (edits && slate && !restoreSlate(slate)) {
      ({ dependencies } = await create(top));
      [installed, slate] = [undefined, undefined];
    }
    const output = await install();
    if (output !== undefined) {
      const command = rules.setup ?? "installing dependencies";
      const gate = { name: "build", command, script: command } as const;
      return [{ gate, outcome: "missing", output, implicated: [], milliseconds: 0, loadFailures: [] }];
    }
    if (edits) {
      slate ??= recordSlate(top);
      for (const [file, text] of edits) editFile(slate, path.join(folder, file), text);
    }

    const gates = rules.gates.filter(({ name }) => limits?.gates.includes(name) ?? true);
    const asked = { ...setting, ...options, keepsBytecode: edits !== undefined };
    const runs = await runGates(folder, { ...rules, ...limits, gates }, asked);
    if (!dependencies.mayMend(runs.flatMap(complaintsOf).join("\n"))) return runs;
    // What is installed now belongs to the slate.
    if (slate && !restoreSlate(slate)) return runs;
    [installed, slate] = [dependencies.complete(folder), undefined];
    return run(options, limits);
  };
  return { folder, install, run, remove };
}

function complaintsOf({ outcome, output, loadFailures }: GateRun): string[] {
  return outcome === "passed" ? [] : [output, ...loadFailures.map((failure) => failure.output)];
}

/** For work in two copies at once. Even a failure waits for the other, so that no copy is left behind. */
export async function sideBySide<One, Other>(one: Promise<One>, other: Promise<Other>): Promise<[One, Other]> {
  await Promise.allSettled([one, other]);
  return Promise.all([one, other]);
}
