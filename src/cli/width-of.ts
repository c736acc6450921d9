import { createRequire } from "node:module";
import { stripVTControlCharacters } from "node:util";
import type stringWidth from "string-width";

let measure: typeof stringWidth | undefined;

/** The columns that text takes. The library's Unicode tables cost more than Node's start, so plain text skips them. */
export function widthOf(text: string): number {
  const shown = stripVTControlCharacters(text);
  if (/^[ -~…]*$/.test(shown)) return shown.length;
  measure ??= createRequire(import.meta.url)("string-width").default;
  return measure?.(text) ?? shown.length;
}
