import { estimateTokens } from "../../../models/model.js";
import type { CodeSymbol } from "./list-symbols.js";
import type { MappedFile } from "./map-repository.js";
import { termsOf } from "./terms-of.js";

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
