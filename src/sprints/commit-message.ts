import { plainLine } from "../formats/plain-text.js";
import { unmarked } from "../formats/spec/criterion-marks.js";
import { beforeRequest } from "../formats/spec/draft-spec.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Judgement } from "../proof/judgement.js";
import { entriesOf, git } from "../workspace/git.js";

const width = 72;
const maxParagraph = 800;

interface Wording {
  subject: string;
  /** The builder's own line on what it did. */
  summary?: string;
  /** Only the subject and the trailers. */
  isBrief?: boolean;
}

/** Written for a maintainer who does not know specproof. Only the trailers are for a later run. */
export function landingMessage(
  specId: string,
  sprint: Sprint,
  { verdict, criteria, checks }: Judgement,
  testsChanged: readonly { test: string; reason: string }[],
  { subject, summary = "", isBrief }: Wording,
): string {
  const saysMore = (text: string) => plainLine(text).length > subject.length + 12;
  const list = (heading: string, items: string[]) => {
    const bullets = [...new Set(items)].flatMap((item) => wrapped(item, "- "));
    return bullets.length > 0 ? [heading, ...bullets] : [];
  };
  const textsOf = (...states: string[]) =>
    criteria.filter(({ state, metEarlier }) => states.includes(state) && !metEarlier).map(({ text }) => text);
  const earlier = criteria.filter(({ metEarlier }) => metEarlier).map(({ text }) => text);
  const concerns = checks
    .filter(({ status }) => status === "WARN")
    .flatMap(({ evidence }) => evidence.split("\n"))
    .filter((concern) => !criteria.some(({ id, state }) => concern.startsWith(`${id} is ${state}:`)));
  const body = [
    summary !== sprint.description && saysMore(summary) ? wrapped(summary) : [],
    sprint.description === sprint.title && !saysMore(sprint.title) ? [] : wrapped(inOwnWords(sprint.description)),
    list("Shown by tests that fail without this change:", textsOf("proven")),
    list("Met by an earlier commit, and shown by tests that fail before it:", earlier),
    list("Checked, though not shown to depend on this change:", textsOf("held")),
    list("Not confirmed by a test:", textsOf("untested", "failed")),
    list("Worth a look in review:", concerns),
  ];
  // A prefix such as `dev-server: ` names an area, unless it is a trailer's key.
  const [area = ""] = /^(?!specproof-|tests-changed)\w[\w-]*(?<!-by): /i.exec(subject) ?? [];
  const paragraphs = [
    [area + harmless(subject.slice(area.length))],
    ...(isBrief ? [] : body),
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

/** A message as a hook left it. Git reads trailers in the last paragraph alone, so those of `ours` go back there. */
export function withOurTrailers(hooked: string, ours: string): string {
  const isOurs = (line: string): boolean => /^(Specproof-\w+|Tests-Changed):/.test(line);
  const isAddedTrailers = (text = ""): boolean => /^([\w-]+: .*(\n|$))+$/.test(text) && !ours.includes(text);
  // As git does, this drops the white space at the end of each line.
  const theirs = hooked.split(/[ \t\r]*\n/).filter((line) => !isOurs(line));
  const paragraphs = theirs
    .join("\n")
    .trim()
    .split(/\n\s*\n/);
  const added: string[] = [];
  while (paragraphs.length > 1 && isAddedTrailers(paragraphs.at(-1))) added.unshift(...paragraphs.splice(-1));
  const last = [...ours.split("\n").filter(isOurs), ...added].join("\n");
  return paragraphs[0] ? `${[...paragraphs, last].join("\n\n")}\n` : ours;
}

/** The request is repeated, and requirements are numbered and marked, for the builder's sake. */
function inOwnWords(description: string): string {
  const [drafted = ""] = description.split(beforeRequest);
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

const maxLength = 72;
/** Past this, a phrase that cannot be shortened is no subject. */
const maxWholeLength = 140;
const conventional = /^(feat|fix|refactor|perf|docs|test|chore|build|ci|style|revert)(\([^()]{1,30}\))?!?: +/i;
/** Where a clause begins that the phrase before it can do without. */
const clause =
  /[;:] | [-–—] | \(|, (?=(?:and|but|as|with|without|while|\w+ing) )|,? (?=(?:so|which|because|instead|rather than|in order|by \w+ing) )/g;

/** The messages of the latest commits that people wrote. */
export async function recentMessages(root: string, tip: string): Promise<string[]> {
  const others = ["--no-merges", "--invert-grep", "--grep=^Specproof-Sprint: "];
  const log = await git(root, ["log", "-50", "-z", "--no-show-signature", "--format=%an%n%B", ...others, tip, "--"]);
  return entriesOf(log).flatMap((entry) => {
    const [author = "", ...lines] = entry.trim().split("\n");
    return author.endsWith("[bot]") || /^(v?\d|Revert |$)/.test(lines[0] ?? "") ? [] : lines.join("\n");
  });
}

export const subjectOf = (message: string): string => plainLine(message.split("\n", 1).join(), maxWholeLength);

/** What a builder is shown, to write its own in their style. One or two show no habit. */
export async function recentSubjects(root: string, tip: string): Promise<string[]> {
  const subjects = (await recentMessages(root, tip)).slice(0, 8).map(subjectOf);
  return subjects.length < 3 ? [] : subjects;
}

/** The subject in the style of `log`, and two for a hook that refuses it: as the builder wrote it, and as a conventional commit. */
export function subjectsFor(
  { id, title, description, contract }: Sprint,
  summary: string | undefined,
  log: readonly string[],
): Record<"styled" | "verbatim" | "typed", string> {
  const sources = [summary ?? "", title, description];
  const like = (subjects: string[]) =>
    commitSubject(sources, subjects, contract.preservesBehaviour) ?? `Complete ${id}`;
  const styled = like(log.map(subjectOf));
  return { styled, verbatim: subjectOf(summary ?? "") || styled, typed: like(["fix: a", "fix: b", "fix: c"]) };
}

/** A whole phrase, from the first of `sources` that gives one of a fitting length. With no prefix of its own, it is styled like `log`. */
export function commitSubject(
  sources: readonly string[],
  log: readonly string[],
  preservesBehaviour = false,
): string | undefined {
  const mostly = (subjects: readonly string[], pattern: RegExp) =>
    subjects.length >= 3 && subjects.filter((subject) => pattern.test(subject)).length >= subjects.length * 0.6;
  const isTyped = mostly(log, conventional);
  const phrases = log.filter((one) => !isTyped || conventional.test(one)).map((one) => one.replace(conventional, ""));
  const isLower = isTyped ? !mostly(phrases, /^\p{Lu}/u) : mostly(phrases, /^\p{Ll}+ /u);
  const ending = mostly(phrases, /[^.]\.$/) ? "." : "";
  const mends = /\b(fix(e[sd])?|bug|crash(es)?|regression|no longer)\b/i.test(sources.join(" "));
  const type = preservesBehaviour ? "refactor" : mends ? "fix" : "feat";

  const subjects = sources.flatMap((source) => {
    const line = plainLine(source, 2000).replace(/^(?:(?:fixup|squash|amend)! *|[#>*-]+ +)+/, "");
    const [given = ""] = conventional.exec(line) ?? [];
    // Models write a type out of a habit of their own, too.
    const prefix = given && log.some((one) => conventional.test(one)) ? given : isTyped ? `${type}: ` : "";
    const [sentence = ""] = sentencesOf(line.slice(given.length));
    const phrase = sentence.replace(/(?<!\.)[.!]$/, "");
    // A name from the code, and an area's, keep their case.
    const cased = phrase.replace(/^\p{L}(?=\p{Ll}*( |$))/u, (first) =>
      isLower ? first.toLowerCase() : first.toUpperCase(),
    );
    return shortenings(given && prefix ? phrase : cased).map((one) => prefix + one + ending);
  });
  const shortest = subjects.toSorted((a, b) => a.length - b.length).find(({ length }) => length <= maxWholeLength);
  return subjects.find(({ length }) => length <= maxLength) ?? shortest;
}

/** A full stop inside a name or after an abbreviation ends no sentence. */
function sentencesOf(line: string): string[] {
  return line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.|\.\.) /).filter(Boolean);
}

/** The phrase, then the same less its last clause, and so on. None is cut inside brackets or quotes. */
function shortenings(phrase: string): string[] {
  const isClosed = (text: string) =>
    !/[([{"`]/.test(text.replace(/"[^"]*"|`[^`]*`|\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}/g, ""));
  const heads = [...phrase.matchAll(clause)]
    .filter(({ 0: opener, index }) => opener !== " (" || phrase.indexOf(")", index) === phrase.length - 1)
    .map(({ index }) => phrase.slice(0, index))
    .filter((head) => head.split(" ").length >= 3 && isClosed(head));
  return phrase === "" ? [] : [phrase, ...heads.reverse()];
}
