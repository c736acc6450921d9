import { checkSyntax } from "../syntax/check-syntax.js";
import { applyEdit, hasEditMarkers } from "./apply-edits.js";
import { findElision } from "./find-elision.js";
import { findFragment } from "./find-fragment.js";
import { matchStoredForm } from "./match-stored-form.js";
import { mayBeEmpty } from "./may-be-empty.js";
import type { Content, Target } from "./reading.js";

/** Where a project keeps files that are broken on purpose. */
const fixtureFolder = /(^|\/)(_*fixtures?_*|testdata)\//;

const withLineFeeds = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** The file after a tool's `edit`, ready to store, or why it must not be written. */
export async function readToolEdit(edit: { old: string; new: string }, stored: Target): Promise<Content> {
  const current = withLineFeeds(stored.current ?? "");
  const lines = (text: string): string[] => withLineFeeds(text).split("\n");
  const framed = `\n${current}${current.endsWith("\n") ? "" : "\n"}`;
  const edited = applyEdit(framed, { search: lines(edit.old), replace: lines(edit.new) });
  return "problem" in edited ? edited : vet(edited.content.slice(1), stored);
}

/** The same for a tool's `write`. */
export async function readToolWrite(content: string, stored: Target): Promise<Content> {
  const text = withLineFeeds(content);
  if (text.trim() === "" && mayBeEmpty(stored.file) && !stored.current?.trim()) return { content: "" };
  return findFragment(text, "", { ...stored, current: withLineFeeds(stored.current ?? "") }) ?? vet(text, stored);
}

async function vet(content: string, stored: Target): Promise<Content> {
  const { file } = stored;
  const current = withLineFeeds(stored.current ?? "");
  if (content.trim() === "") return { problem: "That would leave the file empty." };
  const syntax = await checkSyntax(file, content);
  if (syntax.kind !== "valid" && hasEditMarkers(content) && !hasEditMarkers(current))
    return { problem: "Give the text itself, with no edit markers." };
  if (syntax.kind === "invalid") {
    const wasBroken = current !== "" && (await checkSyntax(file, current)).kind === "invalid";
    if (syntax.tooDeep || !(wasBroken || fixtureFolder.test(file))) return { problem: syntax.problem };
  }
  const elision = findElision(content, { file, current }, syntax.kind === "valid");
  return elision ?? { content: matchStoredForm(content, stored.current) };
}
