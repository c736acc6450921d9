import { plainLine } from "../formats/plain-text.js";
import { unmarked } from "../formats/spec/criterion-marks.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import type { Verdict } from "../formats/verdict.js";
import type { Judgement } from "../proof/judgement.js";
import { git } from "../workspace/git.js";
import { commitSubject, sentencesOf } from "./commit-subject.js";

/** Git owns what has landed: a sprint's commit says so in its trailers. */
export interface Landing {
  commit: string;
  inputHash: string;
  verdict: Verdict;
  /** The commit before the sprint first landed. */
  origin: string;
}

export const branchOf = (specId: string): string => `specproof/${specId}`;

const width = 72;
const maxParagraph = 800;

interface Wording {
  /** The builder's own line on what it did. */
  summary?: string;
  /** The repository's recent subjects, whose style is followed. */
  log?: readonly string[];
}

/** Written for a maintainer who does not know specproof. Only the trailers are for a later run. */
export function landingMessage(
  specId: string,
  sprint: Sprint,
  { verdict, criteria, checks }: Judgement,
  testsChanged: readonly { test: string; reason: string }[],
  { summary = "", log = [] }: Wording = {},
): string {
  const sources = [summary, sprint.title, sprint.description];
  const subject = commitSubject(sources, log, sprint.contract.preservesBehaviour) ?? `Complete ${sprint.id}`;
  const saysMore = (text: string) => plainLine(text).length > subject.length + 12;
  const list = (heading: string, items: string[]) => {
    const bullets = [...new Set(items)].flatMap((item) => wrapped(item, "- "));
    return bullets.length > 0 ? [heading, ...bullets] : [];
  };
  const textsOf = (...states: string[]) =>
    criteria.filter(({ state }) => states.includes(state)).map(({ text }) => text);
  const concerns = checks
    .filter(({ status }) => status === "WARN")
    .flatMap(({ evidence }) => evidence.split("\n"))
    .filter((concern) => !criteria.some(({ id, state }) => concern.startsWith(`${id} is ${state}:`)));
  const paragraphs = [
    [harmless(subject)],
    summary !== sprint.description && saysMore(summary) ? wrapped(summary) : [],
    sprint.description === sprint.title && !saysMore(sprint.title) ? [] : wrapped(inOwnWords(sprint.description)),
    list("Shown by tests that fail without this change:", textsOf("proven")),
    list("Checked, though not shown to depend on this change:", textsOf("held")),
    list("Not confirmed by a test:", textsOf("untested", "failed")),
    list("Worth a look in review:", concerns),
    [
      ...testsChanged.map(({ test, reason }) => plainLine(`Tests-Changed: ${test}: ${reason}`)),
      `Specproof-Spec: ${specId}`,
      `Specproof-Sprint: ${sprint.id}`,
      `Specproof-Inputs: ${sprint.inputHash}`,
      `Specproof-Verdict: ${verdict}`,
    ],
  ];
  return `${paragraphs
    .map((lines) => lines.join("\n"))
    .filter(Boolean)
    .join("\n\n")}\n`;
}

/** The request is repeated, and requirements are numbered and marked, for the builder's sake. */
function inOwnWords(description: string): string {
  const [drafted = ""] = description.split(/\n\nThe (?:whole )?request(?:, of which this is one part)?: /);
  return drafted
    .split("\n")
    .map((line) => unmarked(line.replace(/^N?FR-\w+: /, "")))
    .join("\n");
}

/** As many whole sentences as make a paragraph, and always the first. */
function wrapped(text: string, bullet = ""): string[] {
  const [first = "", ...others] = sentencesOf(plainLine(text));
  let kept = first;
  for (const sentence of others) {
    if (kept.length + sentence.length > maxParagraph || sentence.endsWith("…")) break;
    kept += ` ${sentence}`;
  }
  const lines: string[] = [];
  // Git drops a line that starts with #, and takes --- for the start of a patch.
  for (const word of harmless(kept)
    .split(/ (?!#|---)/)
    .filter(Boolean)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push((last === undefined ? bullet : " ".repeat(bullet.length)) + word);
  }
  return lines;
}

/** Other people's words, without what git, a forge or a later run would act on, wherever a line may break. */
function harmless(text: string): string {
  return text
    .replace(/^(?:(?:#+|---+) ?)+/, "")
    .replace(/(?<!\S)([a-z]+(?:-[a-z]+)+|BREAKING CHANGE)(?= ?:)/gi, '"$1"')
    .replace(/\b(this) reverts commit/gi, "$1 undoes commit")
    .replace(/\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]/gi, "($1)");
}

/** The latest landing of each of a spec's sprints in the history of `tip`, leaving out those that were reverted. */
export async function landedSprints(root: string, specId: string, tip: string): Promise<Map<string, Landing>> {
  const trailers = ["Spec", "Sprint", "Inputs", "Verdict"].map(
    (key) => `%(trailers:key=Specproof-${key},valueonly,separator=%x20)`,
  );
  const format = ["%H", "%P", ...trailers, "%b"].join("%x1f");
  const search = ["--fixed-strings", `--grep=Specproof-Spec: ${specId}`, "--grep=This reverts commit"];
  const log = await git(root, [
    "log",
    "-z",
    "--topo-order",
    "--no-show-signature",
    `--format=${format}`,
    ...search,
    tip,
    "--",
  ]);

  const landings = new Map<string, Landing>();
  const reverted = new Set<string>();
  for (const record of log.split("\0")) {
    const [commit = "", parents = "", spec, sprint, inputHash = "", verdict, body = ""] = record.split("\x1f");
    if (reverted.has(commit)) continue;
    reverted.add(/^This reverts commit ([0-9a-f]+)/m.exec(body)?.[1] ?? "none");
    if (spec !== specId || !sprint) continue;
    const latest = landings.get(sprint) ?? {
      commit,
      inputHash,
      verdict: verdict === "PASS" ? verdict : ("DONE_WITH_CONCERNS" as const),
    };
    landings.set(sprint, { ...latest, origin: parents.split(" ")[0] || commit });
  }
  return landings;
}
