import { pathToFileURL } from "node:url";
import { plainText } from "../../formats/plain-text.js";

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
