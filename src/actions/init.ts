import path from "node:path";
import { loadPermissions } from "../config/load-settings.js";
import type { PermissionFlags } from "../config/settings.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { accept } from "../formats/reading.js";
import { readSettings } from "../formats/settings/read-settings.js";
import { settingsVersion } from "../formats/settings/settings-schema.js";
import type { GateName } from "../formats/verdict.js";
import { addToYaml } from "../formats/yaml/add-to-yaml.js";
import { checkBase } from "../proof/check-base.js";
import type { Rules } from "../proof/gates/gate.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { settingsOf } from "../proof/gates/suites.js";
import { findProject } from "../workspace/find-project.js";
import { resolveCommit } from "../workspace/git.js";
import { withFileLock } from "../workspace/lock.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { resolveBase } from "../workspace/resolve-base.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface InitOptions extends ActionOptions, PermissionFlags {
  /** Run the gates, and list the tests that fail under `knownFailures`. */
  recordFailures?: boolean;
  /** Asks a person, where `recordFailures` is not given. */
  confirm?(question: string): Promise<boolean>;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

export interface InitOutcome extends Outcome {
  file: string;
  changed: boolean;
  gates: { name: GateName; command: string; runner?: string }[];
  /** The tests that were added to `knownFailures`. Absent when the tests were not run. */
  recorded?: string[];
}

const file = "specproof.yaml";

/** Writes the detected gates to specproof.yaml. What the file already says is kept. */
export async function init(options: InitOptions = {}): Promise<InitOutcome> {
  const root = findProject(options);
  const rules = await readFolderRules(root);
  const diagnostics = adviseOn(rules);
  const hasTests = rules.gates.some(({ name }) => name === "test");
  const question = "Run the tests now, and record any that already fail as known failures?";
  const wanted = hasTests && (options.recordFailures ?? (await options.confirm?.(question)));
  const recorded = wanted ? await findFailures(root, options, diagnostics) : undefined;

  const changed = withFileLock(root, () => {
    const before = readTextIfPresent(root, file);
    let text = before ?? `version: ${settingsVersion}\n`;
    const settings = accept(readSettings(text, file));
    const unlisted = rules.gates.filter(({ name }) => settings.gates?.[name] === undefined);
    if (unlisted.length > 0) text = addToYaml(text, "gates", settingsOf(unlisted));
    if (rules.setup !== undefined && settings.setup === undefined) text = addToYaml(text, "setup", rules.setup);
    if (recorded?.length) text = addToYaml(text, "knownFailures", recorded);
    accept(readSettings(text, file));
    if (text !== before) writeAtomically(path.join(root, file), text);
    return text !== before;
  });

  const gates = rules.gates.map(({ name, command, runner }) => ({ name, command, runner }));
  return { ...outcome(0, diagnostics), file, changed, gates, recorded };
}

function adviseOn({ gates }: Rules): Diagnostic[] {
  const gate = gates.find(({ name }) => name === "test");
  if (!gate)
    return [warning("no_test_gate", "found no tests to run", { file, fix: "name their command as gates.test" })];
  if (gate.runner) return [];
  const fix = "have it write a JUnit report, and name the report as gates.test.junit";
  return [warning("no_test_results", `${gate.command} gives no per-test results`, { file, fix })];
}

async function findFailures(root: string, options: InitOptions, diagnostics: Diagnostic[]): Promise<string[]> {
  const { permissions } = loadPermissions(root, options);
  const { signal, onNotice } = options;
  const head = (await resolveCommit(root, "HEAD")) ?? (await resolveBase(root)).id;
  const base = await snapshotTree(root, { base: head });
  onNotice?.("Running the gates in a copy");
  const { failing, failingGates } = await checkBase({
    root,
    base,
    mayNotLoad: true,
    ...permissions,
    signal,
    onNotice,
  });
  for (const command of failingGates) {
    const fix = "mend it, or set that gate to false";
    diagnostics.push(warning("failing_gate", `${command} already fails, with no test to blame`, { file, fix }));
  }
  return [...new Set(failing)];
}
