import { checkSyntax } from "../../languages/check-syntax.js";
import { findLoss } from "./find-fragment.js";
import { applyEdit } from "./place-edit.js";
import { type Content, mayBeEmpty, type Target } from "./reading.js";
import { vetContent, withLineFeeds } from "./vet-content.js";

/** Where a project keeps files that are broken on purpose. */
const fixtureFolder = /(^|\/)(_*fixtures?_*|testdata)\//;

/** The file after a tool's `edit`, ready to store, or why it must not be written. */
export async function readToolEdit(edit: { old: string; new: string }, stored: Target): Promise<Content> {
  const current = withLineFeeds(stored.current ?? "");
  const lines = (text: string): string[] => withLineFeeds(text).split("\n");
  const framed = `\n${current}${current.endsWith("\n") ? "" : "\n"}`;
  const [search, replace] = [lines(edit.old), lines(edit.new)];
  // Text that ends in a newline is whole lines, and names no empty line after them.
  const whole = search.at(-1) === "" && replace.at(-1) === "";
  const asLines = whole && applyEdit(framed, { search: search.slice(0, -1), replace: replace.slice(0, -1) });
  const edited = asLines && "content" in asLines ? asLines : applyEdit(framed, { search, replace });
  return "problem" in edited ? edited : vet(edited.content.slice(1), stored);
}

/** The same for a tool's `write`. */
export async function readToolWrite(content: string, stored: Target): Promise<Content> {
  const text = withLineFeeds(content);
  if (text.trim() === "" && mayBeEmpty(stored.file) && !stored.current?.trim()) return { content: "" };
  const lacks = findLoss(text, "", { ...stored, current: withLineFeeds(stored.current ?? "") });
  if (lacks === undefined) return vet(text, stored);
  return { problem: `The new text lacks ${lacks}. Change part of a file with edit; to start over, delete it first.` };
}

async function vet(content: string, stored: Target): Promise<Content> {
  const { file } = stored;
  const current = withLineFeeds(stored.current ?? "");
  if (content.trim() === "") return { problem: "That would leave the file empty." };
  const syntax = await checkSyntax(file, content);
  if (syntax.kind === "invalid") {
    const wasBroken = current !== "" && (await checkSyntax(file, current)).kind === "invalid";
    if (syntax.tooDeep || !(wasBroken || fixtureFolder.test(file))) return { problem: syntax.problem };
  }
  return vetContent(content, stored, checkSyntax);
}
