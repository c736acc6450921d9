import { existsSync } from "node:fs";
import path from "node:path";
import { createCopy } from "../../workspace/create-copy.js";
import { tryGit } from "../../workspace/git.js";
import { readBytes } from "../../workspace/read-text.js";
import type { GateOptions } from "../gate-options.js";
import type { GateRun, Rules, RunOptions } from "../gates/gate.js";
import { runGates } from "../gates/run-gates.js";
import { runSetup } from "../gates/run-setup.js";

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
const manifests = ["package.json", "pyproject.toml", "requirements.txt", "requirements-dev.txt"];

/** Lends a fresh copy of `tree`. Its dependencies are the user's, unless those are not what `installFor` asks for. */
export async function withCopy<T>(
  bench: Bench,
  { tree, installFor = tree }: { tree: string; installFor?: string },
  use: (copy: TestCopy) => Promise<T>,
): Promise<T> {
  const { root, base, rules } = bench;
  const command = rules.setup !== undefined && (await needsInstall(root, installFor)) ? rules.setup : undefined;
  const { folder, remove } = await createCopy(root, { tree, commit: base, carry: rules.carry, dependencies: !command });
  let setUp: Promise<string | undefined> | undefined;
  const run: TestCopy["run"] = async (options) => {
    if (command) setUp ??= runSetup(folder, rules, bench);
    const output = await setUp;
    if (!command || output === undefined) return runGates(folder, rules, { ...bench, ...options });
    const gate = { name: "build", command, script: command } as const;
    return [{ gate, outcome: "missing", output, implicated: [], milliseconds: 0, loadFailures: [] }];
  };
  try {
    return await use({ folder, run });
  } finally {
    await remove();
  }
}

async function needsInstall(root: string, tree: string): Promise<boolean> {
  const installed = installFolders.some((folder) => existsSync(path.join(root, folder)));
  const stale = await Promise.all(
    manifests.map(async (file) => {
      const { stdout } = await tryGit(root, ["cat-file", "blob", `${tree}:./${file}`]);
      const wanted = dependenciesIn(file, stdout.toString());
      return wanted !== "" && (!installed || wanted !== dependenciesIn(file, readBytes(root, file)?.toString() ?? ""));
    }),
  );
  return stale.includes(true);
}

/** The part of a manifest that decides what is installed. */
function dependenciesIn(file: string, text: string): string {
  const parts = file === "package.json" ? text.match(/"\w*[dD]ependencies"\s*:\s*\{\s*"[^{}]*\}/g) : [text];
  return parts?.join("").replace(/\s+/g, "") ?? "";
}
