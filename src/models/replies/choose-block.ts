import path from "node:path";
import { fileTypeOf, fileTypeOfTag, isDocument } from "../../languages/file-types.js";
import type { SyntaxChecker } from "../../languages/syntax.js";
import { looksLikeCode } from "./chatter.js";
import { baseName, dropLabel, labelOn } from "./file-label.js";
import { keepsEverything } from "./find-fragment.js";
import { askForWholeFile, type Problem, type Target } from "./reading.js";
import type { FencedBlock } from "./scan-fences.js";

interface Candidate extends FencedBlock {
  /** The line that introduces the block. */
  caption: string;
  /** The file that the block is said to be. */
  label: string | undefined;
}

const maxCandidates = 12;
const saysOld = /\b(?:old|original|current(?:ly)?|before|previous|existing|buggy)\b/i;
const saysNew = /\b(?:new|updated|after|fixed|corrected|final|complete|full|whole|revised|modified)\b/i;
const saysSample =
  /\b(?:usage|examples?|outputs?|prints|(?:use|run|call|test|try) (?:it|this|them)|to (?:use|run|test|install))\b/i;
const testCode = /^(?:(?:test|it|describe)\(|def test_|func Test)/m;

function describe(block: FencedBlock, { file, current }: Target): Candidate {
  const lead = block.lead.trimEnd();
  const caption = lead.slice(lead.lastIndexOf("\n") + 1).slice(-300);
  const places = [...block.info.slice(0, 300).split(/[\s:="']+/), block.body.split("\n", 1).join(""), caption];
  const label = places.map((place) => labelOn(place, file)).find(Boolean)?.name;
  return { ...block, caption, label, body: dropLabel(block.body, file, current) };
}

function importsTarget(body: string, file: string): boolean {
  const stem = path.parse(file).name;
  const imports = body.matchAll(
    /(?:from |require\(|import\()["'](\.[^"'\n]{1,200})["']|^(?:from|import) ([\w.]+)(?: import|$)/gm,
  );
  return [...imports].some(
    ([, script, python]) => (script ? path.parse(script).name : python?.split(".").at(-1)) === stem,
  );
}

/** A block that cannot be the file even when it is the only one. */
async function isSomethingElse(
  block: Candidate,
  { file, current = "" }: Target,
  check: SyntaxChecker,
): Promise<boolean> {
  const { body, label, tag } = block;
  const [wanted, given] = [fileTypeOf(file), fileTypeOfTag(tag)];
  if (wanted !== "diff" && (given === "diff" || /^(?:diff --git |--- .*\n\+\+\+ |@@ -\d)/.test(body))) return true;
  const isTest = testCode.test(body) && !testCode.test(current) && !/test|spec/i.test(file);
  if (isTest && (importsTarget(body, file) || /test|spec/i.test(label ?? ""))) return true;
  if (!wanted || !given || given === wanted || given === "text" || wanted === "text") return false;
  if (wanted === "shell" && given === "terminal") return false;
  const plausible =
    wanted === "json" || (wanted !== "shell" && wanted !== "yaml" && body.split("\n", 20).some(looksLikeCode));
  return !plausible || (await check(file, body)).kind !== "valid";
}

/** Signs of the real file, strongest first. One that no block shows is passed over. */
function signsOf(target: Target): ((block: Candidate) => boolean)[] {
  const { file, current } = target;
  const [name, language] = [baseName(file), fileTypeOf(file)];
  const old = current?.trim();
  return [
    ({ label }) => label === undefined || baseName(label) === name,
    ({ label }) => label === undefined || !/[\\/]/.test(label) || label.endsWith(file) || label.includes("path/to"),
    ({ tag }) => language === "shell" || !["shell", "terminal"].includes(fileTypeOfTag(tag) ?? ""),
    ({ body }) => isDocument(file) || !importsTarget(body, file),
    ({ body }) => testCode.test(body) === /test|spec/i.test(file),
    ({ caption }) => !saysSample.test(caption) || saysNew.test(caption),
    ({ body }) => body.trim() !== old,
    ({ caption }) => !saysOld.test(caption) || saysNew.test(caption),
    ({ body }) => keepsEverything(body, target),
    ({ label }) => label !== undefined,
    ({ tag }) => language !== undefined && fileTypeOfTag(tag) === language,
  ];
}

function narrow(blocks: Candidate[], sign: (block: Candidate) => boolean): Candidate[] {
  const kept = blocks.length > 1 ? blocks.filter(sign) : blocks;
  return kept.length > 0 ? kept : blocks;
}

function holdsTheOthers(block: Candidate, all: Candidate[]): boolean {
  const lines = new Set(block.body.split("\n").map((line) => line.trim()));
  return all.every(({ body }) => body.split("\n").every((line) => line.trim() === "" || lines.has(line.trim())));
}

/** Picks the block that is the file, and refuses to guess between two that could each be. */
export async function chooseBlock(
  blocks: FencedBlock[],
  target: Target,
  check: SyntaxChecker,
): Promise<FencedBlock | Problem> {
  const { file } = target;
  const ambiguous = askForWholeFile("Your reply has several code blocks that could be the file", file);
  const described = blocks.map((block) => describe(block, target)).filter(({ body }) => body.trim() !== "");
  if (described.length === 0) return askForWholeFile("Your code block is empty", file);
  if (described.length > 4 * maxCandidates) return ambiguous;

  const verdicts = await Promise.all(described.map((block) => isSomethingElse(block, target, check)));
  const possible = described.filter((_, at) => !verdicts[at]);
  if (possible.length === 0)
    return askForWholeFile("Your reply has only a diff, a test or code in another language", file);
  let left = signsOf(target).reduce(narrow, possible);
  if (left.length > maxCandidates) return ambiguous;

  if (left.length > 1) {
    const syntax = await Promise.all(left.map(({ body }) => check(file, body)));
    const sound = new Set(left.filter((_, at) => syntax[at]?.kind !== "invalid"));
    // A small block that parses must not stand in for a large one with a mistake in it.
    const longest = Math.max(...left.map(({ body }) => body.length));
    if (![...sound].some(({ body }) => body.length * 2 >= longest)) return ambiguous;
    left = narrow(left, (block) => sound.has(block));
  }
  const rivals = left;
  left = narrow(left, (block) => holdsTheOthers(block, rivals));
  left = narrow(left, ({ caption }) => /\b(?:final|complete|full|whole|corrected|fixed)\b/i.test(caption));
  const [chosen] = left;
  if (chosen?.label && baseName(chosen.label) !== baseName(file) && !keepsEverything(chosen.body, target)) {
    return askForWholeFile(`Your code is labelled ${chosen.label}`, file);
  }
  return chosen && left.every(({ body }) => body.trim() === chosen.body.trim()) ? chosen : ambiguous;
}
