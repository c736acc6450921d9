import { existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import type { Trial } from "../builders/set-up/work-out-rules.js";
import { loadSettings } from "../config/load-settings.js";
import type { SettingFlags, Settings } from "../config/settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { plainText } from "../formats/plain-text.js";
import { accept } from "../formats/reading.js";
import { readSettings, replaceRules } from "../formats/settings/read-settings.js";
import { settingsVersion } from "../formats/settings/settings-schema.js";
import type { GateName } from "../formats/verdict.js";
import { addToYaml } from "../formats/yaml/add-to-yaml.js";
import { checkBase, warnOfFailures } from "../proof/check-base.js";
import type { GateOptions, Rules } from "../proof/gates/gate.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { settingsOf, suitesOf } from "../proof/gates/suites.js";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { addFile } from "../workspace/commit-tree.js";
import { findProject } from "../workspace/find-project.js";
import { listSecretFiles } from "../workspace/find-secrets.js";
import { withFileLock } from "../workspace/lock.js";
import { relativePath } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { snapshotCheckout } from "../workspace/resolve-base.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface InitOptions extends ActionOptions, SettingFlags {
  /** Run the gates, and list the tests that fail under `knownFailures`. */
  recordFailures?: boolean;
  /** Take the settings that a model works out, unseen. */
  yes?: boolean;
  /** Asks a person, where `recordFailures` or `yes` is not given. */
  confirm?(question: string): Promise<boolean>;
  signal?: AbortSignal;
  onNotice?(message: string): void;
  onGate?(command: string): void;
}

export interface InitOutcome extends Outcome {
  file: string;
  changed: boolean;
  gates: { name: GateName; command: string; runner?: string }[];
  /** The tests that were added to `knownFailures`. Absent when the tests were not run. */
  recorded?: string[];
  /** The file as a model worked it out. With exit code 3 it waits for approval. */
  proposal?: string;
}

const file = "specproof.yaml";

/** Writes the detected gates to specproof.yaml, keeping what it says. A named model works out what detection misses. */
export async function init(options: InitOptions = {}): Promise<InitOutcome> {
  const root = findProject(options);
  const { settings, diagnostics } = loadSettings(root, options);
  const { signal, onNotice, onGate } = options;
  const gates = { ...settings.permissions, signal, onNotice, onGate };
  const before = readTextIfPresent(root, file);
  const detected = withDetected(before, await readFolderRules(root));
  const end = async (exitCode: Outcome["exitCode"], more: Partial<InitOutcome> = {}): Promise<InitOutcome> => {
    const rules = await readFolderRules(root);
    const found = rules.gates.map(({ name, command, runner }) => ({ name, command, runner }));
    const all = [...diagnostics, ...(exitCode === 0 ? adviseOn(rules) : [])];
    return {
      ...outcome(exitCode, all),
      file,
      changed: readTextIfPresent(root, file) !== before,
      gates: found,
      ...more,
    };
  };

  const { model, baseUrl, yes, confirm } = options;
  const isNamed = settings.planner.kind !== "found" || settings.planner.model !== undefined;
  if (isNamed && (model ?? baseUrl ?? yes ?? confirm) !== undefined && !options.recordFailures) {
    const proposal = await propose(root, detected, settings, gates, confirm);
    if (typeof proposal !== "string") {
      diagnostics.push(proposal);
      return end(1);
    }
    const question = `The gates pass under these settings:\n\n${plainText(proposal)}\nWrite them to ${file}?`;
    if (proposal !== detected && !yes && !(await confirm?.(question))) {
      const fix = "run this again with --yes";
      diagnostics.push(error("approval_needed", "the settings wait for your approval", { file, fix }));
      return end(3, { proposal });
    }
    save(root, before, proposal);
    return end(0, { recorded: [], ...(proposal !== detected && { proposal }) });
  }

  const hasTests = accept(readSettings(detected, file)).gates?.test;
  const question = "Run the tests now, and record any that already fail as known failures?";
  const wanted = hasTests && (options.recordFailures ?? (await confirm?.(question)));
  const recorded = wanted ? await findFailures(root, gates, diagnostics) : undefined;
  save(root, before, recorded?.length ? addToYaml(detected, "knownFailures", recorded) : detected);
  return end(0, { recorded });
}

function withDetected(before: string | undefined, rules: Rules): string {
  const text = before ?? `version: ${settingsVersion}\n`;
  const settings = accept(readSettings(text, file));
  const unlisted = rules.gates.filter(({ name }) => settings.gates?.[name] === undefined);
  return unlisted.length > 0 ? addToYaml(text, "gates", settingsOf(unlisted)) : text;
}

function save(root: string, before: string | undefined, text: string): void {
  accept(readSettings(text, file));
  withFileLock(root, () => {
    const now = readTextIfPresent(root, file);
    if (now !== before && now !== text)
      throw new Refusal(
        error("edited_meanwhile", "this was edited meanwhile, and is left so", { file, fix: "run init again" }),
      );
    if (text !== now) writeAtomically(path.join(root, file), text);
  });
}

/** What keeps a project's tests from proving anything. */
export function adviseOn({ gates, firstTestGate }: Pick<Rules, "gates" | "firstTestGate">): Diagnostic[] {
  const suites = suitesOf({ gates });
  if (suites.length === 0) {
    const message = `found no tests to run${firstTestGate ? " yet" : ", so nothing can be proven"}`;
    return [warning("no_test_gate", message, { file, fix: "name their command as gates.test" })];
  }
  const fix = "name its runner as gates.test.runner, or a JUnit report that it writes as gates.test.junit";
  return suites.flatMap(({ command, runner }) =>
    runner ? [] : warning("no_test_results", `${command} gives no per-test results`, { file, fix }),
  );
}

async function findFailures(root: string, gates: GateOptions, diagnostics: Diagnostic[]): Promise<string[]> {
  gates.onNotice?.("Running the gates in a copy");
  const report = await checkBase({ ...gates, root, base: await snapshotCheckout(root), mayNotLoad: true });
  for (const { name, output } of report.failingGates) {
    const fix = "mend it, or set that gate to false";
    diagnostics.push(
      warning("failing_gate", `${name} already fails, with no test to blame:\n${output}`, { file, fix }),
    );
  }
  return [...new Set(report.failing.map(({ name }) => name))];
}

/** Settings under which the gates were seen to pass. Those of a model are kept, so that approving them later is free. */
async function propose(
  root: string,
  detected: string,
  settings: Settings,
  options: GateOptions,
  confirm: InitOptions["confirm"],
): Promise<string | Diagnostic> {
  const gates = { ...options, ...(await permitModel(settings.permissions, confirm)) };
  // A secret file that git was never told to ignore would be in the copy, for the model's commands to print.
  const secrets = (await listSecretFiles(root)).map((secret) => relativePath(root, secret));
  const tree = await snapshotCheckout(root, secrets);
  const kept = path.join(projectCacheFolder(root, "proposals"), hashOf(tree));
  async function tryText(text: string): Promise<Trial> {
    gates.onNotice?.("Running the gates in a copy");
    try {
      const report = await checkBase({ ...gates, root, base: await addFile(root, tree, file, text) });
      const passed = report.gates.reduce((sum, { tests }) => sum + (tests?.passed ?? 0), 0);
      const faults = warnOfFailures(report);
      if (passed > 0) gates.onNotice?.(`${passed} passed`);
      else faults.push(error("no_test_results", "no single test was seen to pass"));
      return { text, faults };
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      return { text, faults: thrown.diagnostics };
    }
  }

  const first = await tryText(existsSync(kept) ? readFileSync(kept, "utf8") : detected);
  if (first.faults.length === 0) return first.text;
  rmSync(kept, { force: true });
  const [{ openModels }, { requirePrice }, { workOutRules }] = await Promise.all([
    import("../models/open-models.js"),
    import("../models/prices.js"),
    import("../builders/set-up/work-out-rules.js"),
  ]);
  await requirePrice(settings);
  const models = openModels(settings, gates);
  const tryRules = async (yaml: string): Promise<Trial> => tryText(replaceRules(detected, yaml, file));
  try {
    const end = await workOutRules({
      ...gates,
      root,
      model: await models.planner(),
      budget: settings.budget,
      first,
      tryRules,
    });
    if ("kind" in end) return error(end.code, end.reason, { fix: end.fix });
    writeAtomically(kept, end.text);
    return end.text;
  } finally {
    await models.close();
  }
}
