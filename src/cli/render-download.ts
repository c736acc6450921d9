import { plainLine } from "../formats/plain-text.js";
import type { Download } from "../models/model.js";

const barWidth = 20;

export function downloadBar({ name, received, total }: Download): string {
  const bar = "█".repeat(Math.floor((barWidth * received) / total)).padEnd(barWidth, "░");
  return `${bar} ${String(Math.floor((100 * received) / total)).padStart(3)}% of ${sizeOf(total)} ${plainLine(name)}`;
}

/** For a log. It changes with each tenth. */
export function downloadLine({ name, received, total }: Download): string {
  return `Downloading ${plainLine(name)}: ${10 * Math.floor((10 * received) / total)}% of ${sizeOf(total)}`;
}

function sizeOf(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
