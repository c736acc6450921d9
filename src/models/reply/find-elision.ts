import { plainLine } from "../../formats/plain-text.js";
import { isDocument, languageOf } from "../syntax/language-of.js";
import { isElision } from "./is-elision.js";
import type { Problem, Target } from "./reading.js";
import { scanFences } from "./scan-fences.js";

const dotsAreNotCode = ["script", "json", "toml", "go", "rust", "style", "braces"];

/** A document's headings are not comments, and its code samples may leave out what they like. */
function proseLines(content: string): string[] {
  const { blocks, tail } = scanFences(content);
  const lines = [...blocks.map(({ lead }) => lead), tail].flatMap((text) => text.split("\n"));
  return lines.filter((line) => !line.startsWith("#"));
}

/** Finds a placeholder for omitted text that the file did not already have. */
export function findElision(content: string, { file, current = "" }: Target, parses: boolean): Problem | undefined {
  const had = new Map<string, number>();
  for (const line of current.split("\n")) had.set(line.trim(), (had.get(line.trim()) ?? 0) + 1);
  const strict = !parses && dotsAreNotCode.includes(languageOf(file) ?? "");
  for (const source of isDocument(file) ? proseLines(content) : content.split("\n")) {
    const line = source.trim();
    const left = had.get(line) ?? 0;
    if (left > 0) had.set(line, left - 1);
    else if (isElision(line) || (strict && /^(?:\.{3}|…)[,;]?$|\{ ?(?:\.{3}|…) ?\}[,;]?$/.test(line))) {
      return {
        problem: `The line "${plainLine(line, 100)}" leaves text out, so write out in full everything that it stands for.`,
      };
    }
  }
  return undefined;
}
