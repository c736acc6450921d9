import { fenceText } from "../../formats/plain-text.js";
import { isCode, isTestFile } from "../../languages/index.js";
import type { CodeSymbol, MappedFile } from "../../languages/symbols.js";
import { estimateTokens } from "../../models/model.js";
import { pathInside } from "../../workspace/project-path.js";
import { readBytes } from "../../workspace/read-text.js";
import { chooseExcerpts, functionsNamedIn } from "../plan/engine/choose-excerpts.js";
import { clipText } from "./clip-text.js";
import { mapRepository } from "./map-repository.js";
import { identifiers, termsOf } from "./terms-of.js";

/** What a planner should know of a folder to plan `request`, as Markdown within `tokens`. Empty for an empty folder. */
export async function describeRepository(folder: string, request: string, tokens: number): Promise<string> {
  const mapped = await mapRepository(folder, request);
  return describeFiles(folder, new Map(mapped.map((file) => [file.path, file])), request, tokens);
}

/** The same, for files that are mapped already. The map takes the room that the other sections leave. */
export function describeFiles(folder: string, files: Map<string, MappedFile>, request: string, tokens: number): string {
  let left = tokens;
  function section(heading: string, share: number, write: (room: number) => string): string {
    const body = write(Math.min(left, tokens * share) - estimateTokens(`## ${heading}\n\n\n`));
    const text = body && `## ${heading}\n${body}`;
    const cost = estimateTokens(`${text}\n\n`);
    if (text === "" || cost > left) return "";
    left -= cost;
    return text;
  }

  const all = [...files.values()];
  const agentsFile = findAgentsFile(folder, files);
  const agents =
    agentsFile && section("AGENTS.md", 0.2, (room) => clipText(`${readBytes(folder, agentsFile) ?? ""}`.trim(), room));

  // Shown old code that merely sounds alike, a small model changes it and forgets the new file that was asked for.
  const createsFile = namedNewSources({ task: request, files }).length > 0;
  const shown = all
    .filter(({ relevant, path }) => relevant && (!createsFile || request.includes(path)))
    .slice(0, tokens < 4000 ? 2 : 4);
  const texts = shown.map((file) => section(file.path, 0.5 / shown.length, (room) => quote(file, request, room)));

  const test = all.find(({ isTest, text }) => isTest && /\b(?:def test|func Test|fn |(?:test|it)[ (.])/.test(text));
  const pattern =
    test &&
    section(`An existing test: ${test.path}`, 0.15, (room) => {
      const start = clipText(test.text.trim(), Math.min(room - 6, 600));
      return start && fenceText(start, test.path);
    });
  const map = section("Files", 0.45, (room) => renderMap(all, request, room));
  return [agents, map, ...texts, pattern].filter(Boolean).join("\n\n");
}

/** AGENTS.md, or the project file that it links to. */
export function findAgentsFile(folder: string, files: Map<string, MappedFile>): string | undefined {
  return files.get(pathInside(folder, "AGENTS.md") ?? "")?.path;
}

function quote({ path, text }: MappedFile, request: string, tokens: number): string {
  if (estimateTokens(text) + 6 <= tokens) return fenceText(text, path);
  // Excerpts are chosen by exact words, so the request is restated in the file's own.
  const wanted = new Set(termsOf(request));
  const cue = [...new Set(text.match(identifiers))].filter((word) => termsOf(word).some((term) => wanted.has(term)));
  return chooseExcerpts(text, cue.join(" "), tokens * 0.95, functionsNamedIn(request))
    .map((excerpt) => `Lines ${excerpt.from}-${excerpt.to}:\n${fenceText(excerpt.text, path)}`)
    .join("\n");
}

const symbolsShown = 8;

/** The map as a planner reads it: declarations for the nearest files, then bare paths, within `tokens`. */
export function renderMap(files: readonly MappedFile[], request: string, tokens: number): string {
  const wanted = new Set(termsOf(request));
  const isWanted = ({ name }: CodeSymbol): number => +termsOf(name).some((term) => wanted.has(term));
  const entries: string[] = [];
  let left = tokens - estimateTokens(`(${files.length} more files)`);
  for (const { path, symbols, isTest } of files) {
    const declared = isTest || left < tokens / 3 ? [] : symbols.toSorted((a, b) => isWanted(b) - isWanted(a));
    const detailed = [path, ...declared.slice(0, symbolsShown).map(({ declaration }) => `  ${declaration}`)].join("\n");
    const entry = estimateTokens(detailed) < left / 2 ? detailed : path;
    left -= estimateTokens(`${entry}\n`);
    if (left < 0) break;
    entries.push(entry);
  }
  const rest = files.length - entries.length;
  return [...entries, ...(rest > 0 ? [`(${rest} more files)`] : [])].join("\n");
}

/** Those of them that the sprint has to create. A bare name that some folder already holds is not one. */
export function namedNewSources(planning: { task: string; files: ReadonlyMap<string, unknown> }): string[] {
  const existing = [...planning.files.keys()];
  return namedSources(planning).filter((name) => !existing.some((file) => file === name || file.endsWith(`/${name}`)));
}

/** Products whose names look like files. */
const notFiles = /^(?:node|next|nuxt|vue|react|express|three|d3|chart)\.js$/i;

/** The source files that the sprint's own words name, whether or not they exist yet. */
function namedSources({ task }: { task: string }): string[] {
  const words = task.split(/[^\w./-]+/).map((word) => word.replace(/^\.\/|\.$/g, ""));
  return [...new Set(words)].filter(
    (word) => /^\w/.test(word) && isCode(word) && !isTestFile(word) && !notFiles.test(word),
  );
}
