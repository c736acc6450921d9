import path from "node:path";
import { isMigration } from "../../environment/services/migrations.js";
import { count } from "../../formats/figures.js";
import type { Check } from "../../formats/verdict.js";
import { isCode, isTestFile } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import type { Evidence } from "../evidence.js";
import { generatedHeader } from "../generated-header.js";
import { conclude, type ProofCheck } from "./check.js";

export const generatedFiles: ProofCheck = { judge: judgeGeneratedFiles };

/** These are made from a registry, which changes by itself. */
const lockfile = /[.-]lock\b|(^|\/)(requirements|constraints).*\.txt$/;
const prose = /\.(md|rst|adoc)$/;
const generator = /(^|\/)(scripts?|tools?|hack|build)\/|(?<![a-z])(code|re)?gen(?![a-z])|generat|gen\.\w+$/i;
/** Nothing is generated from these. */
const housekeeping = /(^|\/)(\.\w*ignore|\.git\w+|\.editorconfig|(CHANGE|HISTORY|LICEN[SC]E|NEWS)[^/]*)$|^\.github\//;

export function judgeGeneratedFiles({ changes, files }: Pick<Evidence, "changes" | "files">): Check | undefined {
  const generated = changes.filter(
    ({ file, status, before = "" }) =>
      status === "modified" &&
      generatedHeader(before) &&
      !(lockfile.test(file) || isTestFile(file) || isMigration(file)),
  );
  if (generated.length === 0) return undefined;
  const others = changes.filter((change) => !generated.includes(change));
  const concerns = generated
    .filter((change) => !mayBeRegenerated(change, others, files))
    .map(({ file }) => ({
      file,
      message: `${file} says that it is generated, and changed while no source of it was seen to. An edit by hand is lost when it is generated again`,
    }));
  const otherwise = `${count(generated.length, "generated file")} changed, along with what may be the source`;
  return conclude("generated_files", { concerns, otherwise });
}

function mayBeRegenerated(change: Change, others: readonly Change[], files: ReadonlySet<string>): boolean {
  const [header = "", newHeader] = [change.before, change.after].map((text) => generatedHeader(text ?? ""));
  const words = wordsChanged(change);
  // A new version or date in the header is the generator's own doing.
  if (words.size === 0 || (newHeader !== undefined && newHeader.match(/\d+/g)?.join() !== header.match(/\d+/g)?.join()))
    return true;
  const names = new Set(header.match(/[\w.-]*\w\.\w+/g));
  const isNamed = (file: string): boolean => file !== change.file && names.has(path.posix.basename(file));
  const namesData = [...files].some((file) => isNamed(file) && !isCode(file));
  return others.some((other) => {
    const { file } = other;
    if (isNamed(file)) return true;
    if (isTestFile(file) || housekeeping.test(file) || (prose.test(file) && !prose.test(change.file))) return false;
    if (!isCode(file) || generator.test(file)) return true;
    // What is generated from code repeats some of its words, or its file's name.
    const own = [...wordsChanged(other), ...wordsOf(path.posix.parse(file).name)];
    return !namesData && own.some((word) => words.has(word));
  });
}

/** The words that a change adds to a file or takes from it. */
function wordsChanged({ before = "", after = "" }: Change): Set<string> {
  const balance = new Map<string, number>();
  for (const word of wordsOf(before)) balance.set(word, (balance.get(word) ?? 0) - 1);
  for (const word of wordsOf(after)) balance.set(word, (balance.get(word) ?? 0) + 1);
  return new Set([...balance].flatMap(([word, gained]) => (gained === 0 ? [] : word)));
}

/** Generators respell names, so `order_id` and `OrderID` have the same words. */
function wordsOf(text: string): string[] {
  return (text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+|[-+*/<>!&|]/gu) ?? []).map((word) => word.toLowerCase());
}
