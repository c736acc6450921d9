import { plainLine } from "../formats/plain-text.js";
import type { Download } from "../models/model.js";

const barWidth = 20;
let shown = "";

/** Shows a download on stderr: one bar on a terminal, and a line for each tenth in a log. */
export function showDownload(
  { name, received, total }: Download,
  stream: Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns"> = process.stderr,
): void {
  const percent = Math.floor((100 * received) / total);
  const state = `${name} ${stream.isTTY ? percent : Math.floor(percent / 10)}`;
  if (state === shown) return;
  shown = state;

  const size = total < 1e9 ? `${Math.ceil(total / 1e6)} MB` : `${(total / 1e9).toFixed(1)} GB`;
  const figures = `${String(percent).padStart(3)}% of ${size}`;
  if (!stream.isTTY) {
    stream.write(`Downloading ${plainLine(name)}: ${figures.trim()}\n`);
    return;
  }
  const bar = "█".repeat(Math.floor((percent * barWidth) / 100)).padEnd(barWidth, "░");
  const line = `${bar} ${figures} ${plainLine(name)}`.slice(0, (stream.columns || 80) - 1);
  stream.write(`\r${line}\x1b[K${received === total ? "\n" : ""}`);
}
