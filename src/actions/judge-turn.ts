import type { Session } from "../agents/hooks/session.js";
import { loadPermissions } from "../config/load-settings.js";
import { type Diagnostic, Refusal } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { failuresOf } from "../proof/gates/failures-of.js";
import { readRules } from "../proof/gates/read-rules.js";
import type { Failure } from "../proof/judgement.js";
import { cachedRuns } from "../proof/suite/cached-runs.js";
import { viewVerdict } from "../report/view-verdict.js";
import { treeOf } from "../workspace/commit-tree.js";
import { tryGit } from "../workspace/git.js";
import { listChanges } from "../workspace/list-changes.js";
import { resolveBase } from "../workspace/resolve-base.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { verify } from "./verify.js";

interface TurnVerdict extends Pick<Session, "base" | "tree" | "failure"> {
  /** For the person. */
  message?: string;
}

const maxListed = 5;

/** Judges what a session has changed. The result has no tree when the same files deserve another try. */
export async function judgeTurn(root: string, known: Session, options: TurnLimits): Promise<TurnVerdict> {
  // Git prunes a pin that no branch holds, after some weeks.
  const isKept = known.base !== undefined && (await tryGit(root, ["cat-file", "-e", known.base])).ok;
  const { id: base } = await resolveBase(root, isKept ? known.base : undefined);
  const tree = await snapshotTree(root, { base });
  // A failed tree is judged again after a commit, whose trailer may declare a changed test.
  if ((tree === known.tree && !known.failure) || tree === (await treeOf(root, base))) return { base, tree };

  const budget = AbortSignal.timeout(Math.ceil(options.budgetSeconds * 1000));
  const signal = AbortSignal.any(options.signal ? [budget, options.signal] : [budget]);
  const byHand = `specproof verify --base ${base.slice(0, 12)}`;
  try {
    return { base, tree, ...(await weigh(root, base, signal, byHand)) };
  } catch (thrown) {
    if (budget.aborted) {
      const message = `specproof did not verify this change: its ${options.budgetSeconds} s ran out. Run: ${byHand}`;
      return { base, tree, message };
    }
    if (!(thrown instanceof Refusal)) throw thrown;
    const errors = thrown.diagnostics.filter(({ severity }) => severity === "error");
    const reasons = list(errors.map(describeError));
    if (await brokeRules(root, base, tree, errors)) return { base, tree, failure: reasons };
    return { base, message: `specproof could not verify this change:\n${reasons}` };
  }
}

async function weigh(root: string, base: string, signal: AbortSignal, byHand: string): Promise<TurnVerdict> {
  const { checks, failures } = await verify({ project: root, cwd: root, base, signal });
  const { fresh, inherited } = await partFailures(root, base, failures, signal);
  const { objections, findings } = viewVerdict({ checks });
  if (fresh.length > 0) {
    const names = objections.filter(({ status }) => status === "FAIL").map(({ name }) => name);
    const lines = [`FAIL ${names.join(", ")}`, list(fresh.map(describeFailure))];
    if (names.includes("old_tests_hold")) {
      lines.push("If an old test is meant to change, leave your work as it is and tell the user which, and why.");
    }
    return { failure: [...lines, `In full: ${byHand}`].join("\n") };
  }
  const concerns = [
    ...findings.filter(({ status }) => status === "WARN").map(({ check, message }) => `${check}: ${message}`),
    ...inherited.map((failure) => `failing since before this session: ${describeFailure(failure)}`),
  ];
  return concerns.length > 0 ? { message: `specproof has concerns about this change:\n${list(concerns)}` } : {};
}

/** A refusal is the change's fault when the base's rules can be read, and the change spoilt them or the file named. */
async function brokeRules(root: string, base: string, tree: string, errors: Diagnostic[]): Promise<boolean> {
  const [before, after] = await Promise.allSettled([readRules(root, base), readRules(root, tree)]);
  if (before.status === "rejected") return false;
  const changed = new Set((await listChanges(root, base, tree)).map(({ file }) => file));
  return after.status === "rejected" || errors.some(({ file }) => file !== undefined && changed.has(file));
}

function describeFailure({ test, files: [file], output }: Failure): string {
  return test === undefined ? output : `"${test}"${file ? ` (${file})` : ""}: ${output}`;
}

function describeError({ file, line, code, message, fix }: Diagnostic): string {
  const place = file ? `${file}${line ? `:${line}` : ""} ` : "";
  return `${place}${code}: ${plainLine(message, 200)}${fix ? `; fix: ${fix}` : ""}`;
}

function list(items: string[]): string {
  const more = items.length > maxListed ? [`and ${items.length - maxListed} more`] : [];
  return [...items.slice(0, maxListed), ...more].map((item) => `- ${plainLine(item, 400)}`).join("\n");
}

/** Parts a verdict's failures into those that the change brought, and those that the base had too. */
async function partFailures(
  root: string,
  base: string,
  failures: Failure[],
  signal: AbortSignal,
): Promise<Record<"fresh" | "inherited", Failure[]>> {
  const fresh: Failure[] = [];
  const inherited: Failure[] = [];
  if (failures.length === 0) return { fresh, inherited };
  const { permissions } = loadPermissions(root, {});
  const rules = await readRules(root, base);
  const runs = await cachedRuns({ ...permissions, root, base, rules, signal }, base);
  signal.throwIfAborted();

  const before = new Map<string, number>();
  for (const key of failuresOf(runs, rules.knownFailures).map(keyOf)) before.set(key, (before.get(key) ?? 0) + 1);
  for (const failure of failures) {
    const left = before.get(keyOf(failure)) ?? 0;
    const isOld = left > 0 && !failure.asWritten;
    if (isOld) before.set(keyOf(failure), left - 1);
    (isOld ? inherited : fresh).push(failure);
  }
  return { fresh, inherited };
}

const faultCounts = /\b\d{1,9} (?:problem|error|fail)|(?:fail\w{0,4}|errors)[=: ]{1,2}\d+/gi;

/** A failure with no test, such as a linter's, is known by its words and its counts of faults, since line numbers move. */
function keyOf({ test, files, output }: Failure): string {
  if (test !== undefined) return `${files[0]}\0${test}`;
  return [output.replace(/\d+/g, ""), ...(output.match(faultCounts) ?? [])].join("\0");
}

export interface TurnLimits {
  budgetSeconds: number;
  signal?: AbortSignal;
}
