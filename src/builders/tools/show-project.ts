import { isUtf8 } from "node:buffer";
import { fenceText } from "../../formats/plain-text.js";
import type { MappedFile } from "../../languages/symbols.js";
import { estimateTokens } from "../../models/model.js";
import { mayBeSecret } from "../../workspace/list-needed-files.js";
import { readBytes } from "../../workspace/read-text.js";
import { clipText } from "../repository/clip-text.js";
import { findAgentsFile, renderMap } from "../repository/describe-repository.js";
import { mapRepository } from "../repository/map-repository.js";

/** In tokens. */
const [allRoom, agentsRoom, mapRoom] = [10_000, 2000, 1500];
/** An opening is never trimmed, so it must fit a window that turns out small. */
const roomInUnknownWindow = 3000;
/** A file past this is data, or is better read in part. It is only listed. */
const largestFileBytes = 3 * allRoom;

/**
 * What a builder sees of a project before its first call: all of a small one, and a map of any other. Code is shown
 * whole or not at all: guessed excerpts were paid for on every turn, and spared no turn of reading.
 */
export async function showProject(folder: string, task: string, window = Infinity): Promise<string> {
  const room = Number.isFinite(window) ? Math.min(allRoom, window / 6) : roomInUnknownWindow;
  const files = await mapRepository(folder, task);
  const whole = showAll(folder, files, room);
  if (whole !== undefined) return whole;

  const agentsFile = findAgentsFile(folder, new Map(files.map((file) => [file.path, file])));
  const agents =
    agentsFile && clipText(`${readBytes(folder, agentsFile) ?? ""}`.trim(), Math.min(agentsRoom, room / 3));
  const map = renderMap(files, task, Math.min(mapRoom, room / 2));
  const sections = [agents ? `## AGENTS.md\n${agents}` : "", `## Files\n${map}`];
  const words = new Set(task.split(/[\s`'"(),:;]+/).map((word) => word.replace(/^\.\/|\.$/g, "")));
  for (const file of files.filter(({ path }) => words.has(path) && path !== agentsFile)) {
    const shown = showFile(folder, file) ?? "";
    if (estimateTokens([...sections, shown].join("\n\n")) <= room) sections.push(shown);
  }
  return sections.filter(Boolean).join("\n\n");
}

/** Undefined when that takes more than `room`. */
function showAll(folder: string, files: readonly MappedFile[], room: number): string | undefined {
  const sections: string[] = [];
  const others: string[] = [];
  let left = room;
  for (const file of files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const shown = showFile(folder, file);
    // Code too long to show makes a project large, whatever else it has.
    if (shown === undefined && file.symbols.length > 0 && file.bytes > largestFileBytes) return undefined;
    left -= estimateTokens(`${shown ?? file.path}\n\n`);
    if (left < 0) return undefined;
    if (shown === undefined) others.push(file.path);
    else sections.push(shown);
  }
  if (files.length === 0) return "";
  const listed = others.length > 0 ? [`## Other files\n${others.join("\n")}`] : [];
  return ["The project's files follow, each whole, so you need not read them.", ...sections, ...listed].join("\n\n");
}

function showFile(folder: string, { path, bytes: size }: MappedFile): string | undefined {
  const bytes = size > largestFileBytes || mayBeSecret(path) ? undefined : readBytes(folder, path);
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? `## ${path}\n${fenceText(bytes.toString(), path)}` : undefined;
}
