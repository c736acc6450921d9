import type { Criterion } from "../../formats/verdict.js";
import { languageOf } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { entriesOf, tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import type { ProofOptions } from "../judgement.js";
import { testsNamed, testsUnder } from "../suite/tests-named.js";
import { criteriaCalled } from "./belongs-to.js";

/** A `spec:` comment and the tests below it. */
export interface CommentedTests {
  text: string;
  tests: TestResult[];
  /** The change wrote it, so it speaks of the spec at hand unless it names another. */
  isNew: boolean;
}

const idShape = /^(?:[a-z]+-?\d+[a-z]?(?:[-./][a-z]*-?\d+)*|\d+[a-z]?(?:\.\d+[a-z]?)+)$/i;

/** The `spec:` comments of a tree that stand above tests which ran. */
export async function readSpecComments(
  { root, tree }: Pick<ProofOptions, "root" | "tree">,
  tests: readonly TestResult[],
  changes: readonly Change[],
): Promise<CommentedTests[]> {
  const search = ["grep", "-lzIiE", "--no-full-name", "--no-color", "^[[:space:]]*(//[/!]?|#|/?[*]+)[[:space:]]*spec:"];
  const listed = entriesOf((await tryGit(root, [...search, tree, "--"])).stdout.toString());
  const found: CommentedTests[] = [];
  for (const file of listed.map((entry) => entry.slice(tree.length + 1))) {
    const isNative = /\.(go|rs)$/.test(file);
    const own = tests.filter((test) => test.file === file || (isNative && test.file === undefined));
    if (own.length === 0) continue;
    const source = (await tryGit(root, ["cat-file", "blob", `${tree}:./${file}`])).stdout.toString();
    const change = changes.find((one) => one.file === file);
    const earlier = new Set(findSpecComments(file, change?.before ?? "").map((comment) => JSON.stringify(comment)));
    for (const comment of findSpecComments(file, source)) {
      const { text, titles } = comment;
      const below = isNative ? testsNamed(titles.join(" "), own) : testsUnder(titles, own);
      found.push({ text, tests: below, isNew: change !== undefined && !earlier.has(JSON.stringify(comment)) });
    }
  }
  return found;
}

/**
 * The criteria that a comment lists. It may name its spec first (`checkout FR-003`, `checkout#FR-003`), and an old
 * one must where another spec has the same id. Words after the ids are prose.
 */
export function criteriaOfComment(
  { text, isNew }: Omit<CommentedTests, "tests">,
  criteria: readonly Criterion[],
  spec: ProofOptions["spec"],
): Criterion[] {
  const [, owner = "", phrase = ""] = /^([\w.-]+) ?[#:] ?(.+)/.exec(text) ?? [];
  const phrases = (spec && slugOf(owner) === slugOf(spec.id) ? phrase : text).split(";");
  const phrased = phrases
    .flatMap((one) => criteriaCalled(one.replace(/^ *(?:scenario|requirement): */i, ""), criteria))
    .filter(({ source }) => source !== undefined && !idShape.test(source));
  if (phrased.length > 0) return phrased;

  const isId = (word: string) => idShape.test(word) || criteriaCalled(word, criteria).length > 0;
  const words = text
    .replace(/(?<=\bfeat-?\d+) +(?=AC\d)/gi, "/")
    .split(/[\s,;#:]+/)
    .map((word) => word.replace(/\.$/, ""))
    .filter((word) => word !== "" && !/^(and|&)$/.test(word))
    .flatMap((word) => (isId(word) ? word : (/^([^/]+)\/(.+)$/.exec(word)?.slice(1) ?? word)));
  const start = words.findIndex(isId);
  const end = words.findIndex((word, index) => index > start && !isId(word));
  if (start < 0) return [];
  const names = words.slice(0, start);
  if (names.length > 0 && !names.some((name) => spec && slugOf(name) === slugOf(spec.id))) return [];
  const listed = words.slice(start, end < 0 ? undefined : end).flatMap((id) => criteriaCalled(id, criteria));
  return names.length > 0 || isNew ? listed : listed.filter(({ id }) => !spec?.sharedIds.includes(id));
}

/** `spec-20261225-checkout`, its file and the folder `003-checkout` all name one spec. */
function slugOf(name: string): string {
  return name.toLowerCase().replace(/^(spec-)?(\d+-)*|\.json$/g, "");
}

/** A `spec:` comment, and the test or suite that it stands above. */
interface SpecComment {
  /** What follows `spec:`. */
  text: string;
  /** Outermost first. In Go and Rust only the last is known. A computed title reads `${}`. */
  titles: string[];
}

const specComment = /^[ \t]*(?:\/\/[/!]?|#|\/?\*+)[ \t]*spec:[ \t]*(.{1,500}).*$/gim;
const blankOrComment = /^\s*(?:$|\/\/|\/?\*|#(?!\[))/;

/** Finds the comments in JavaScript, TypeScript, Python, Go and Rust, past decorators, attributes and other comments. */
export function findSpecComments(file: string, source: string): SpecComment[] {
  const comments = [...source.matchAll(specComment)];
  if (comments.length === 0) return [];
  const titlesAt = languageOf(file)?.tests.titlesAt?.(file, source);
  let code = 0;
  return comments.flatMap(({ 0: line, 1: text = "", index }) => {
    if (code < index + line.length) code = nextCode(source, index + line.length);
    const found = titlesAt?.(code) ?? nativeTitles(source.slice(code, code + 4000));
    return found.map((titles) => ({ text: text.replace(/\*\/.*/, "").trim(), titles }));
  });
}

function nextCode(source: string, from: number): number {
  for (let start = from; start < source.length; ) {
    const end = source.indexOf("\n", start) + 1 || source.length;
    const line = source.slice(start, end);
    if (!blankOrComment.test(line)) return end - line.trimStart().length;
    start = end;
  }
  return source.length;
}

function nativeTitles(code: string): string[][] {
  const declaration =
    /^[ \t]*(?:#\[.*\] +|@\w+ +)?(?:pub(?:lic|\(\w+\))? +)?(?:async +)?(?:func|fn|mod|void|class) +(\p{ID_Continue}+)/mu.exec(
      code,
    );
  const subtest = /^\w+\.Run\("([^"\n]+)"/.exec(code)?.[1];
  const name = subtest ?? (declaration?.index === 0 || /^(?:#\[|@)/.test(code) ? declaration?.[1] : undefined);
  return name ? [[name]] : [];
}
