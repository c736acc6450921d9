import path from "node:path";
import { isManifest } from "../environment/packages/index.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { isQuoted } from "../formats/quoted-text.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Check } from "../formats/verdict.js";
import { shellWord } from "../journal/next-command.js";
import { waitingOf } from "../journal/run-state.js";
import { isTestFile } from "../languages/index.js";
import type { Stop } from "../models/model.js";
import type { Judgement } from "../proof/judgement.js";
import { git } from "../workspace/git.js";
import { type Change, listChanges } from "../workspace/list-changes.js";
import type { SpecRun } from "./spec-run.js";

/** What tools, CI or an agent read by name, and then install or run. */
const steersTools =
  /(^|\/)(\.(?!gitignore$)|(gnu)?makefile|justfile|taskfile|dockerfile|jenkinsfile|gemfile|lefthook|(docker-)?compose\.|(agents|claude)\.md$|pom\.xml$)|\.(sh|mk|gradle(\.kts)?|config\.\w+)$/i;
const longestDiff = 4000;

/**
 * Other people's text may have the code changed and tests added, and no more. Whatever else its sprint did waits for
 * the user, file by file. What the commit that it replaces already had is not asked about again.
 */
export async function seekApproval(
  run: Pick<SpecRun, "root" | "spec" | "journal" | "allowChange" | "confirm">,
  sprint: Sprint,
  { start, tree, folder }: { start: string; tree: string; folder: string },
  judgement: Judgement,
): Promise<Stop | undefined> {
  const { root, spec, allowChange = [] } = run;
  const isOthers = [spec.metadata?.request, ...(sprint.feedback ?? [])].some((text) => isQuoted(text));
  if (!isOthers || allowChange.includes("all")) return undefined;
  const changes = await listChanges(root, start, tree);
  const earlier = waitingOf(run.journal.run, sprint.id)?.commit;
  const news = earlier ? await listChanges(root, earlier, tree) : changes;
  const isNew = (file: string): boolean =>
    !changes.some((one) => one.file === file) || news.some((one) => one.file === file);
  const held = [...listWidenings(changes, judgement)].filter(
    ([file]) => isNew(file) && !allowChange.some((allowed) => path.posix.normalize(allowed) === file),
  );
  if (held.length === 0) return undefined;

  const files = held.map(([file]) => file);
  const head = `"${plainLine(sprint.title, 80)}" follows other people's text, and changes more than code:`;
  const reason = [head, ...held.map(([file, why]) => plainLine(`${file}: ${why}`, 400))].join("\n");
  if (run.confirm) {
    const diffs = await Promise.all(files.map((file) => diffOf(root, start, tree, file)));
    if (await run.confirm([reason, ...diffs, `The work is in ${folder}. Land it?`].join("\n\n"))) return undefined;
  }
  const flags = files.map((file) => `--allow-change ${shellWord(plainLine(file))}`).join(" ");
  const fix = `read the work in ${folder}, and take out what you do not want, or add ${flags}`;
  return { kind: "stop", code: "approval_needed", reason, fix };
}

/** The files by which a change alters what judges it, what is installed or what runs, each with why. */
export function listWidenings(
  changes: readonly Pick<Change, "file" | "status" | "isLink">[],
  { checks }: Pick<Judgement, "checks">,
): Map<string, string> {
  const concern = (name: string): Check | undefined =>
    checks.find((check) => check.name === name && check.status === "WARN");
  const found = new Map<string, string>();
  for (const { file, status, isLink } of changes) {
    if (isManifest(file)) found.set(file, "it says what is installed");
    else if (isLink || steersTools.test(file)) found.set(file, "it can steer a tool");
    // A check names only its first few findings.
    else if (concern("old_tests_hold") && status !== "added" && isTestFile(file)) found.set(file, "old tests changed");
  }
  for (const check of [concern("old_tests_hold"), concern("gates_unchanged")])
    for (const { file, message } of check?.findings ?? []) found.set(file ?? check?.name ?? "", message);
  return found;
}

async function diffOf(root: string, start: string, tree: string, file: string): Promise<string> {
  const diff = await git(root, [
    "--literal-pathspecs",
    "diff-tree",
    "-p",
    "-U2",
    "--relative",
    start,
    tree,
    "--",
    file,
  ]);
  const hunks = plainText(diff.slice(Math.max(0, diff.indexOf("\n@@"))));
  return `${plainLine(file)}${hunks.length > longestDiff ? ": too long to show here" : hunks}`;
}
