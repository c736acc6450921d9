import { readFileSync } from "node:fs";
import path from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { plainLine } from "../../formats/plain-text.js";
import { briefOutput, localise } from "../gates/brief-output.js";
import { filesNamedIn, projectFile } from "../gates/files-named-in.js";
import { isTestFile } from "../is-test-file.js";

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
