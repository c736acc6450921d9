import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { pathToFileURL } from "node:url";
import { plainLine, plainText } from "../formats/plain-text.js";
import { isTestFile } from "../languages/index.js";
import { pathInside } from "../workspace/project-path.js";

interface Frame {
  file: string;
  line: number;
}

const maxStackLines = 200;

/** The message, then the source of the line that failed and of the test's line that led there. */
export function explainFailure(
  { message, stack }: { message: string /** Innermost frame first. */; stack: string },
  folder: string,
): { output: string; implicated: string[] } {
  const frames = localise(stack, folder)
    .split("\n", maxStackLines)
    .flatMap((line) => readFrame(line.slice(0, 500), folder) ?? []);
  const text = briefOutput(localise(message, folder));
  const shown = new Set([frames[0], frames.find(({ file }) => isTestFile(file))]);
  const sources = [...shown].flatMap((frame) => (frame ? [showFrame(frame, folder)] : []));
  return {
    output: [text, ...sources].join("\n").trim(),
    implicated: [...new Set([...frames.map(({ file }) => file), ...filesNamedIn(text, folder)])],
  };
}

/** `at name (file:1:2)`, `at file:1:2` or `file:1: in name`. */
function readFrame(text: string, folder: string): Frame | undefined {
  const [, place = "", line] = /^(?:\s*at (?:async )?(?:[^(/]* \()?)?(.+?):(\d+)(?::|$)/.exec(text) ?? [];
  const file = projectFile(place, folder) ?? projectFile(unescapeUrl(place), folder);
  return file === undefined ? undefined : { file, line: Number(line) };
}

function showFrame({ file, line }: Frame, folder: string): string {
  const source = readFileSync(path.join(folder, file), "utf8").split("\n", line)[line - 1] ?? "";
  return `at ${file}:${line}: ${plainLine(source, 200)}`;
}

const maxLineLength = 300;
const maxLength = 1500;

/** Stack frames, the runtime's own lines, and totals with their timings. */
const noise = [
  /^\s+at (.*:\d+:\d+\)?|.*\((<anonymous>|index \d+|native)\))( \{)?$/,
  /^Node\.js v\d/,
  /^\(node:\d+\)|^\(Use `node --trace/,
  /^[ℹ#] duration_ms /,
];
const timing = / \(\d+(\.\d+)?m?s\)$| in \d+\.\d+s\b/;
const installedAt = /(?:file:\/\/)?\/[^\s'"(]*\/(?=(?:site-packages|node_modules|python3\.\d+)\/)/g;

/** Output as it would read anywhere: no colours, and paths relative to the project. */
export function localise(output: string, folder: string): string {
  return [pathToFileURL(folder).href, folder].reduce(
    (text, place) => text.replaceAll(`${place}/`, "").replaceAll(place, "."),
    plainText(output),
  );
}

/** What a repair needs of some output. The same fault gives the same text, so a prompt can be cached and compared. */
export function briefOutput(output: string): string {
  const lines = output
    // Node shows the line of its own source that threw, with a caret under it.
    .replace(/^node:internal\/.*\n.*\n *\^+\n/gm, "")
    .split("\n")
    .map((line) => (line.length > maxLineLength ? `${line.slice(0, maxLineLength)}…` : line).trimEnd())
    .filter((line) => !noise.some((pattern) => pattern.test(line)))
    .map((line) =>
      line
        .replace(timing, "")
        .replace(installedAt, "")
        .replace(/ at 0x[0-9a-f]+>/g, ">"),
    );
  const text = lines.filter((line) => line !== "").join("\n");
  if (text.length <= maxLength) return text;
  const [head, tail] = [text.slice(0, maxLength / 2), text.slice(-maxLength / 2)];
  return `${head.slice(0, head.lastIndexOf("\n"))}\n…${tail.slice(tail.indexOf("\n"))}`;
}

const maxFiles = 20;

/** The project's own files that some localised output mentions, in order. */
export function filesNamedIn(output: string, folder: string): string[] {
  const words = new Set(output.split(/[\s'"`:,;()<>]+/).filter((word) => /\.\w{1,10}$/.test(word)));
  return [...new Set([...words].flatMap((word) => projectFile(word, folder) ?? []))].slice(0, maxFiles);
}

/** The project-relative path of a file that exists, inside the folder and outside its dependencies. */
export function projectFile(file: string, folder: string): string | undefined {
  try {
    const inside = statSync(path.resolve(folder, file)).isFile() ? pathInside(folder, file) : undefined;
    return inside === undefined || /(^|\/)(node_modules|site-packages)\//.test(inside) ? undefined : inside;
  } catch {
    // Most words of a program's output are not paths at all.
    return undefined;
  }
}
