import { plainLine } from "../formats/plain-text.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Check } from "../formats/verdict.js";
import type { Claim } from "../journal/events.js";
import { followScripts } from "../proof/gate-files/follow-scripts.js";
import { listGateFiles } from "../proof/gate-files/list-gate-files.js";
import { isRefusal } from "../proof/gate-files/try-base-rules.js";
import type { GateOptions, GateRun } from "../proof/gates/gate.js";
import { readRules } from "../proof/gates/read-rules.js";
import { decide, type Examination, type Judgement } from "../proof/judgement.js";
import { listUpgrades } from "../proof/old-code/list-upgrades.js";
import { addFile, treeOf, withFilesOf } from "../workspace/commit-tree.js";
import { entriesOf, git, resolveCommit } from "../workspace/git.js";
import { listChanges, listTree } from "../workspace/list-changes.js";
import { revisionFiles } from "../workspace/project-files.js";
import { landingMessage, recentMessages, subjectOf, subjectsFor, withOurTrailers } from "./commit-message.js";
import { proofsFolder } from "./find-spec.js";
import { findHooks, type HookCopy, type HookRun, type Hooks, openHookCopy, type Staged } from "./git-hooks.js";
import { branchOf } from "./landed-sprints.js";
import { withProofRecord } from "./proof-records.js";
import type { SpecRun } from "./spec-run.js";

/** A sprint's change: `tree`, on top of the commit `start`, with what its builder says of it. */
export interface SprintChange extends Claim {
  start: string;
  tree: string;
  /** With this it can be committed on `start` as it is: `tree` has its proof record, and the hooks have had their say. */
  message?: string;
}

type Prepared = { change: SprintChange; judgement: Judgement };
type Hook = "pre-commit" | "commit-msg";
/** With a concern, the hook's word was not taken, and that is why. */
type Heard = HookRun & { concern?: string };

const passed: HookRun = { outcome: "passed", output: "", files: [] };
/** After so many refused subjects, the fault may not be the writer's. */
const patience = 2;

/**
 * Gives the function that turns a judged change into its commit, under the project's hooks. Work that already fails
 * is left as it is. What a hook rewrites goes to `examine`, and no hook runs twice on one commit.
 */
export function commitPreparer(
  { root, spec, journal }: Pick<SpecRun, "root" | "spec" | "journal">,
  sprint: Sprint,
  gates: GateOptions,
  examine: (change: SprintChange) => Promise<Examination>,
): (change: SprintChange, judgement: Judgement) => Promise<Prepared> {
  const [filesHeard, examined] = [remember<Heard & { tree: string }>(), remember<Examination>()];
  const messagesHeard = remember<Awaited<ReturnType<HookCopy["commitMsg"]>>>();
  let refusedSubjects = 0;

  return async (given, first) => {
    let [change, judgement] = [given, first];
    if (judgement.verdict === "FAIL") return { change, judgement };
    const { start: parent, summary } = change;
    const [hooks, log] = await Promise.all([findHooks(root, parent), recentMessages(root, parent)]);
    const subjects = subjectsFor(sprint, summary, log);
    const recorded = (): Promise<string> =>
      withProofRecord(root, change.tree, { spec, contractId: sprint.id, results: judgement.criteria });
    // A declaration that excused no test would only be a false word in the log.
    const word = (subject: string, isBrief = false): string =>
      landingMessage(spec.specId, sprint, judgement, judgement.testsChanged ? change.testsChanged : [], {
        ...{ subject, summary, isBrief },
      });
    let tree = await recorded();
    if (!hooks) return { change: { ...change, tree, message: word(subjects.styled) }, judgement };

    let opened: Promise<HookCopy> | undefined;
    const copy = (): Promise<HookCopy> => {
      const open = async () => {
        const setting = { ...gates, root, base: parent, rules: await readRules(root, parent) };
        return openHookCopy(setting, hooks, tree, branchOf(spec.specId));
      };
      journal.onActivity?.({ kind: "stage", task: sprint.id, stage: "Running the project's git hooks" });
      opened ??= open();
      return opened;
    };
    const hearFiles = () =>
      filesHeard([parent, tree], async () => hearPreCommit(root, hooks, await copy(), { parent, tree }));

    async function heedPreCommit(hooks: Hooks): Promise<void> {
      let heard = await hearFiles();
      const rewritten = heard.outcome === "passed" ? await listChanges(root, tree, heard.tree) : [];
      if (rewritten.length > 0) {
        const files = rewritten.map(({ file }) => file);
        change = { ...change, tree: await withFilesOf(root, change.tree, heard.tree, files) };
        const again = await examined([{ ...change, summary: "" }], () => examine(change));
        const note = `This is after the pre-commit hook rewrote ${files.join(", ")}.`;
        const failures = again.failures.map((one) => ({ ...one, output: `${one.output}\n${note}` }));
        judgement = decide(
          { ...again, failures },
          judgement.checks.filter(({ byBuilder }) => byBuilder),
        );
        if (judgement.verdict === "FAIL") return;
        // The record holds the tests' text, in hashes.
        const stale = await withFilesOf(root, change.tree, tree, [proofsFolder]);
        tree = await recorded();
        if (tree !== stale) heard = await hearFiles();
      }
      if (heard.outcome === "passed")
        tree = await withFilesOf(root, tree, heard.tree, await listRecords(root, parent, tree));
      judgement = withHook(judgement, hooks, "pre-commit", heard);
    }

    async function heedCommitMsg(hooks: Hooks): Promise<string> {
      const staged = { parent, tree: (await underBaseRules(root, hooks, { parent, tree })).tree };
      const hear = (message: string) =>
        messagesHeard([staged, message], async () => (await copy()).commitMsg(staged, message));
      if (!hooks.commands["commit-msg"]) {
        const message = word(subjects.styled);
        return withOurTrailers((await hear(message)).message, message);
      }
      const isLastTry = !summary || refusedSubjects >= patience;
      const tried = new Set([subjects.styled, subjects.verbatim, ...(isLastTry ? [subjects.typed] : [])]);
      let concern: string | undefined;
      // The body is ours, so we mend it, by leaving it out.
      for (const message of [...tried].flatMap((subject) => [word(subject), word(subject, true)])) {
        const heard = await hear(message);
        if (heard.outcome === "passed") {
          judgement = withHook(judgement, hooks, "commit-msg", heard);
          return withOurTrailers(heard.message, message);
        }
        if (heard.outcome === "unable") concern = "cannot run in the project's environment";
        else if (!heard.wasRead) concern = "refuses whatever the message";
        if (concern) break;
      }
      const [theirs = ""] = log;
      const passes = async (message: string) => (await hear(message)).outcome === "passed";
      if (!concern && !(await passes(word(subjectOf(theirs) || subjects.typed, true))))
        if (isLastTry || (await passes(`${theirs}\n`)))
          concern = "refused the message under each subject that was tried";
      refusedSubjects += 1;
      const heard = await hear(concern ? word(subjects.styled) : word(subjects.verbatim, true));
      const output = concern ? heard.output : `${heard.output}\nThe subject was: ${subjects.verbatim}`.trim();
      judgement = withHook(judgement, hooks, "commit-msg", { ...heard, output, concern });
      return word(subjects.styled);
    }

    try {
      if (hooks.commands["pre-commit"]) await heedPreCommit(hooks);
      const holds = (): boolean => judgement.verdict !== "FAIL";
      const isHeard = hooks.commands["prepare-commit-msg"] ?? hooks.commands["commit-msg"];
      const message = holds() && isHeard ? await heedCommitMsg(hooks) : word(subjects.styled);
      return { change: holds() ? { ...change, tree, message } : change, judgement };
    } finally {
      await opened?.then(({ close }) => close());
    }
  };
}

function remember<T>(): (key: unknown[], make: () => Promise<T>) => Promise<T> {
  const known = new Map<string, T>();
  return async (key, make) => {
    const value = known.get(JSON.stringify(key)) ?? (await make());
    known.set(JSON.stringify(key), value);
    return value;
  };
}

/** The hook's word on a change, both as it is and under the base's scripts and settings. */
async function hearPreCommit(
  root: string,
  hooks: Hooks,
  copy: HookCopy,
  staged: Staged,
): Promise<Heard & { tree: string }> {
  const { parent } = staged;
  const own = await listStaged(root, parent, staged.tree);
  // Many formatters fail when they have mended a file, for a person to stage it and commit again.
  const settle = async (tree: string) => {
    const ran = await copy.preCommit({ parent, tree }, own);
    return ran.outcome === "refused" && ran.tree !== tree ? copy.preCommit({ parent, tree: ran.tree }, own) : ran;
  };
  let heard: Heard & { tree: string } = await settle(staged.tree);
  let withoutRecord: string | undefined;
  if (heard.outcome === "refused" && heard.output.includes(proofsFolder)) {
    withoutRecord = `refuses the proof record. Have it pass over ${proofsFolder}, or set recordProofs to false`;
    const { output } = heard;
    heard = await settle(await withFilesOf(root, staged.tree, parent, [proofsFolder]));
    if (heard.outcome === "passed")
      heard = { ...heard, output, tree: await withFilesOf(root, heard.tree, staged.tree, [proofsFolder]) };
  }

  const old = await underBaseRules(root, hooks, { parent, tree: heard.tree });
  if (heard.outcome !== "refused" && old.files.length > 0) {
    const again = await settle(await withFilesOf(root, old.tree, parent, [proofsFolder]));
    const files = old.files.map(({ file }) => file).join(", ");
    const output = `${again.output}\nThis is with ${files} as before the change, which cannot loosen a hook.`.trim();
    if (again.outcome === "refused" && isRefusal(asGateRun(passed), asGateRun(again), old.files, old.isUpgraded))
      heard = { ...again, output, tree: heard.tree };
    else if (again.outcome !== "passed" && heard.outcome === "passed")
      return { ...heard, output: again.output, concern: `passes only with the change's own ${files}` };
  }
  if (heard.outcome === "passed") return { ...heard, concern: withoutRecord };
  if (heard.outcome === "unable") return { ...heard, concern: "cannot run in the project's environment" };

  // An empty change may be refused for what it lacks, such as a changelog's entry, so the latest commit is tried too.
  const [tree, before] = await Promise.all([treeOf(root, parent), resolveCommit(root, `${parent}^`)]);
  for (const other of before ? [parent, before] : [parent])
    if ((await copy.preCommit({ parent: other, tree })).outcome === "passed") return heard;
  return { ...heard, concern: "refuses without this change too" };
}

async function listStaged(root: string, parent: string, tree: string, folder = "."): Promise<string[]> {
  const listing = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=d", parent, tree, "--", folder];
  return entriesOf(await git(root, listing));
}

const listRecords = (root: string, parent: string, tree: string) => listStaged(root, parent, tree, proofsFolder);

/** The tree with the base's version of whatever the hooks may take their rules from, as for a lint gate. */
async function underBaseRules(root: string, { text, commands }: Hooks, { parent, tree }: Staged) {
  const [changes, onBase, paths] = await Promise.all([
    listChanges(root, parent, tree),
    revisionFiles(root, parent),
    listTree(root, tree),
  ]);
  const inManifest = /"lint-staged": *\{[^}]*/.exec((await onBase.read("package.json")) ?? "");
  const run = asGateRun(passed, [text, inManifest, ...Object.values(commands)].join("\n"));
  // A link in place of a file hides what the file said.
  const plain = changes.map((one) => ({ ...one, isLink: false }));
  const project = { root, tree, changes: plain, files: new Set(paths), harnessEdits: [] };
  const files = await listGateFiles(project, run, await followScripts(onBase, run.gate), onBase);
  const whole = files.flatMap(({ file, restored }) => (restored === undefined ? file : []));
  let result = await withFilesOf(root, tree, parent, whole);
  for (const { file, restored } of files)
    if (restored !== undefined) result = await addFile(root, result, file, restored);
  return { tree: result, files, isUpgraded: listUpgrades(changes).length > 0 };
}

function asGateRun({ outcome, output, files }: HookRun, script = ""): GateRun {
  const gate = { name: "lint", command: script, script } as const;
  return {
    gate,
    outcome: outcome === "passed" ? outcome : "failed",
    output,
    implicated: files,
    milliseconds: 0,
    loadFailures: [],
  };
}

function withHook(
  judgement: Judgement,
  { installed }: Hooks,
  hook: Hook,
  { outcome, output, files, concern }: Heard,
): Judgement {
  // A concern goes into the commit's message, where this machine's folders have no place.
  const gist = concern ? plainLine(output.replace(/(?<![\w./:])\/[^\s:']*\//g, ""), 200) : plainLine(output, 400);
  const said = gist ? `: ${gist}` : "";
  const add = (status: Check["status"], words: string, failures: Judgement["failures"] = []): Judgement => {
    const check = { name: `${hook.replace("-", "_")}_hook`, status, evidence: `the ${hook} hook ${words}` };
    return decide({ ...judgement, checks: [...judgement.checks, check], failures });
  };
  // Git would not have run it here either.
  if (concern && outcome !== "passed" && !installed) {
    const unexamined = [...(judgement.unexamined ?? []), `the ${hook} hook is not installed, and ${concern}${said}`];
    return { ...judgement, unexamined };
  }
  if (concern) return add("WARN", concern + said);
  if (outcome === "passed") return add("PASS", "passed");
  const refused = hook === "pre-commit" ? "refused the change" : "refused the commit's subject (its `summary`)";
  const failure = {
    kind: "code",
    hook,
    files,
    output: `The project's ${hook} hook ${refused}.\n${output}`.trim(),
  } as const;
  return add("FAIL", refused + said, [failure]);
}
