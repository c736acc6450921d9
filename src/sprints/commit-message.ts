import { plainLine } from "../formats/plain-text.js";
import { unmarked } from "../formats/spec/criterion-marks.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Judgement } from "../proof/judgement.js";
import { git } from "../workspace/git.js";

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
    criteria.filter(({ state, metEarlier }) => states.includes(state) && !metEarlier).map(({ text }) => text);
  const earlier = criteria.filter(({ metEarlier }) => metEarlier).map(({ text }) => text);
  const concerns = checks
    .filter(({ status }) => status === "WARN")
    .flatMap(({ evidence }) => evidence.split("\n"))
    .filter((concern) => !criteria.some(({ id, state }) => concern.startsWith(`${id} is ${state}:`)));
  const paragraphs = [
    [harmless(subject)],
    summary !== sprint.description && saysMore(summary) ? wrapped(summary) : [],
    sprint.description === sprint.title && !saysMore(sprint.title) ? [] : wrapped(inOwnWords(sprint.description)),
    list("Shown by tests that fail without this change:", textsOf("proven")),
    list("Met by an earlier commit, and shown by tests that fail before it:", earlier),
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

const maxLength = 72;
/** Past this, a phrase that cannot be shortened is no subject. */
const maxWholeLength = 140;
const conventional = /^(feat|fix|refactor|perf|docs|test|chore|build|ci|style|revert)(\([^()]{1,30}\))?!?: +/i;
const verbs =
  `accept add allow avoid change clarify convert correct create deprecate detect disable document drop enable
  ensure expose extend extract fix handle implement improve include introduce keep make merge move optimize parse
  preserve prevent reduce refactor refuse reject remove rename replace resolve restore return rewrite show simplify skip
  speed split stop support treat update use validate`.split(/\s+/);
const irregular: Record<string, string> = { kept: "keep", made: "make", rewrote: "rewrite", sped: "speed" };
/** Where a clause begins that the phrase before it can do without. */
const clause =
  /[;:] | [-–—] | \(|, (?=(?:and|but|as|with|without|while|\w+ing) )|,? (?=(?:so|which|because|instead|rather than|in order|by \w+ing) )/g;

/** The subjects of the latest commits that people wrote. */
export async function recentSubjects(root: string, tip: string): Promise<string[]> {
  const others = ["--no-merges", "--invert-grep", "--grep=^Specproof-Sprint: "];
  const log = await git(root, ["log", "-50", "--no-show-signature", "--format=%an%x00%s", ...others, tip, "--"]);
  return log.split("\n").flatMap((line) => {
    const [author = "", subject = ""] = line.split("\0");
    return author.endsWith("[bot]") || /^(v?\d|Revert )/.test(subject) ? [] : subject;
  });
}

/** A whole phrase in the style of `log`, from the first of `sources` that gives one of a fitting length. */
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

  const subjects = sources.flatMap((source) => {
    const line = plainLine(source, 2000).replace(/^(?:(?:fixup|squash|amend)! *|[#>*-]+ +)+/, "");
    const [, givenType, scope = ""] = conventional.exec(line) ?? [];
    const [sentence = ""] = sentencesOf(line.replace(conventional, ""));
    const phrase = imperative(sentence.replace(/(?<!\.)[.!]$/, ""));
    const type = givenType?.toLowerCase() ?? (preservesBehaviour ? "refactor" : typeOf(phrase, sources));
    const prefix = isTyped ? `${type}${scope}: ` : "";
    return shortenings(cased(phrase, isLower)).map((one) => prefix + one + ending);
  });
  const shortest = subjects.toSorted((a, b) => a.length - b.length).find(({ length }) => length <= maxWholeLength);
  return subjects.find(({ length }) => length <= maxLength) ?? shortest;
}

/** A full stop inside a name or after an abbreviation ends no sentence. */
function sentencesOf(line: string): string[] {
  return line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.|\.\.) /).filter(Boolean);
}

/** `Added`, `Adds` and `This change adds` all become `add`. Any other opening stays. */
function imperative(sentence: string): string {
  const opening = /^(?:(?:I|We)(?: have|'ve)? |This (?:change|commit|patch) )?(\p{L}+)(?= )/u.exec(sentence);
  const word = opening?.[1]?.toLowerCase() ?? "";
  const formsOf = (verb: string) => {
    const stems = [verb.replace(/e$/, ""), verb.replace(/y$/, "i"), verb + verb.slice(-1)];
    return [verb, `${verb}s`, ...stems.flatMap((stem) => [`${stem}es`, `${stem}ed`])];
  };
  const verb = verbs.find((one) => irregular[word] === one || formsOf(one).includes(word));
  const rest = sentence.slice(opening?.[0].length);
  // In "Changes to the parser" the word is a noun.
  return verb && (verb === word || !/^ (to|for|of|in|are) /.test(rest)) ? verb + rest : sentence;
}

function typeOf(phrase: string, sources: readonly string[]): string {
  if (/^(document|clarify) /.test(phrase)) return "docs";
  if (/^(refactor|extract|simplify) /.test(phrase)) return "refactor";
  if (/^(speed|optimize) /.test(phrase)) return "perf";
  if (/^(add|introduce|implement|support|expose) /.test(phrase)) return "feat";
  const mends = /^(correct|prevent|avoid|stop|restore|handle|preserve|keep|don't|do not) /i.test(phrase);
  return mends || /\b(fix(e[sd])?|bug|crash(es)?|regression|no longer)\b/i.test(sources.join(" ")) ? "fix" : "feat";
}

/** A name from the code keeps its case, and only a known verb is sure not to be one. */
function cased(phrase: string, isLower: boolean): string {
  const [first = ""] = phrase.split(" ", 1);
  if (isLower) return /^\p{Lu}\p{Ll}*$/u.test(first) ? first.toLowerCase() + phrase.slice(first.length) : phrase;
  return verbs.includes(first) ? phrase.charAt(0).toUpperCase() + phrase.slice(1) : phrase;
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
