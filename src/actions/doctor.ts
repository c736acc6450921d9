import { readAgentCommand } from "../builders/agent/read-agent-command.js";
import { listSettings, type SettingInForce } from "../config/list-settings.js";
import { loadSettings } from "../config/load-settings.js";
import type { SettingFlags, Settings } from "../config/settings.js";
import { noteUnconfined } from "../environment/consent.js";
import { type Diagnostic, error, hasErrors, Refusal, warning } from "../formats/diagnostic.js";
import type { ModelsReport } from "../models/examine-models.js";
import type { ToolTrial } from "../models/try-tools.js";
import { checkBase, warnOfFailures } from "../proof/check-base.js";
import type { GateOptions, GateSummary } from "../proof/gates/gate.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { findProject } from "../workspace/find-project.js";
import { resolveCommit, tryGit } from "../workspace/git.js";
import { snapshotCheckout } from "../workspace/resolve-base.js";
import { adviseOn } from "./init.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface DoctorOptions
  extends ActionOptions,
    SettingFlags,
    Pick<GateOptions, "signal" | "onNotice" | "onGate"> {}

export interface DoctorOutcome extends Outcome, Omit<ModelsReport, "faults"> {
  node: string;
  /** Its version, or null when it is not installed. */
  git: string | null;
  project: string;
  /** With how each ended, if it was run. */
  gates: ({ name: string; command: string; runner?: string } & Partial<Pick<GateSummary, "passed" | "tests">>)[];
  sandbox: "on" | "off" | "unavailable";
  settings: SettingInForce[];
  /** What the model did with a tool, when `model` was given and could be reached. */
  conversation?: ToolTrial;
}

const oldestGit = "2.32";
const isOlder = (version: string, than: string): boolean => version.localeCompare(than, "en", { numeric: true }) < 0;

/** Shows what a run would find, and what to fix. It runs the gates in a copy and changes nothing. Only with `model` is one asked. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorOutcome> {
  const project = findProject(options);
  const { settings, diagnostics } = loadSettings(project, options);
  const { node } = process.versions;
  if (!process.features.require_module) {
    const fix = "install Node 20.19, or 22.12 or later";
    diagnostics.push(error("old_node", `Node ${node} cannot require an ES module`, { fix }));
  }
  const git = await examineGit(project, diagnostics);
  const { signal, onNotice, onGate } = options;
  const canRun = diagnostics.every(({ code }) => !["old_node", "no_git", "no_commit"].includes(code));
  const gateOptions = canRun ? { ...settings.permissions, signal, onNotice, onGate } : undefined;
  const gates = await examineGates(project, gateOptions, diagnostics);
  const unconfined = await noteUnconfined(settings.permissions);
  const sandbox: DoctorOutcome["sandbox"] =
    unconfined.length > 0 ? "unavailable" : settings.permissions.sandbox ? "on" : "off";
  const { faults, ...models } = await (await import("../models/examine-models.js")).examineModels(settings);
  diagnostics.push(...unconfined, ...faults, ...examineAgents(settings));
  // An embedded model would first have to be downloaded.
  const isServed = !settings.agents.builder && !models.embedded.roles.includes("builder") && !hasErrors(faults);
  const trial = options.model && isServed ? await tryModel(settings, options, diagnostics) : undefined;
  const found = {
    node,
    git,
    project,
    gates,
    sandbox,
    ...models,
    ...(trial && { conversation: trial }),
    settings: listSettings(project, options, process.env),
  };
  return { ...outcome(hasErrors(diagnostics) ? 1 : 0, diagnostics), ...found };
}

async function tryModel(
  settings: Settings,
  { signal, onNotice }: DoctorOptions,
  faults: Diagnostic[],
): Promise<ToolTrial | undefined> {
  const [{ openModels }, { tryTools }] = await Promise.all([
    import("../models/open-models.js"),
    import("../models/try-tools.js"),
  ]);
  const models = openModels(settings, { signal, onNotice });
  try {
    const model = await models.builder();
    onNotice?.(`Asking ${model.name} to call a tool`);
    const tried = await tryTools(model, signal);
    faults.push(...tried.faults);
    return tried.trial;
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    faults.push(...thrown.diagnostics);
    return undefined;
  } finally {
    await models.close();
  }
}

function examineAgents({ agents }: Settings): Diagnostic[] {
  return [...new Set([agents.builder, agents.planner])].flatMap((source) => {
    try {
      if (source) readAgentCommand(source);
      return [];
    } catch (thrown) {
      if (thrown instanceof Refusal) return thrown.diagnostics;
      throw thrown;
    }
  });
}

async function examineGit(project: string, faults: Diagnostic[]): Promise<string | null> {
  const answer = await tryGit(project, ["--version"]).catch(() => undefined);
  const version = answer?.stdout.toString().match(/\d+\.\d+(\.\d+)?/)?.[0] ?? null;
  if (version === null || isOlder(version, oldestGit)) {
    const message = `specs and verify need git, which is ${version ? "too old" : "not installed"}`;
    faults.push(error("no_git", message, { fix: `install git ${oldestGit} or later` }));
  } else if ((await resolveCommit(project, "HEAD")) === undefined) {
    const fix = "run git init if need be, and make a first commit";
    faults.push(warning("no_commit", "the project has no git commit, which a spec needs to start from", { fix }));
  }
  return version;
}

/** The gates of the files as they are. With `options`, they are run in a copy. */
async function examineGates(
  root: string,
  options: GateOptions | undefined,
  faults: Diagnostic[],
): Promise<DoctorOutcome["gates"]> {
  let gates: DoctorOutcome["gates"] = [];
  try {
    const rules = await readFolderRules(root);
    gates = rules.gates.map(({ name, command, runner }) => ({ name, command, runner }));
    if (gates.some(({ name }) => name === "test") || !rules.firstTestGate) faults.push(...adviseOn(rules));
    if (options === undefined || gates.length === 0) return gates;
    options.onNotice?.("Running the gates in a copy");
    const report = await checkBase({ ...options, root, base: await snapshotCheckout(root), afresh: true });
    faults.push(...warnOfFailures(report));
    if ((await tryGit(root, ["status", "--porcelain", "--", "specproof.yaml"])).stdout.length > 0) {
      const details = { file: "specproof.yaml", fix: "commit it" };
      faults.push(warning("uncommitted_settings", "a run reads its rules from the last commit", details));
    }
    return gates.map((gate) => ({
      ...gate,
      ...report.gates.find(({ name, command }) => name === gate.name && command === gate.command),
    }));
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    faults.push(...thrown.diagnostics);
    return gates;
  }
}
