import { getNodeValue, parseTree, visit } from "jsonc-parser";
import { type Diagnostic, error, hasErrors, Refusal, warning } from "../diagnostic.js";
import type { Reading } from "../reading.js";
import { shown } from "../rules/shown.js";
import { createLocator, type Locator } from "./create-locator.js";
import { explainSyntax } from "./explain-syntax.js";

export const maxDepth = 100;

const tolerant = { allowTrailingComma: true };

/** JSON as people save it: a BOM, comments and trailing commas are ordinary. Of a repeated key, the last counts. */
export function parseJson(saved: string, file: string): Reading<unknown> {
  const text = saved.replace(/^\uFEFF/, "");
  const locator = createLocator(text, file);
  const plain = parsePlain(text);
  if (plain !== undefined) return { value: plain, diagnostics: [], locate: locator.atPath };

  const diagnostics = inspect(text, locator);
  const tree = hasErrors(diagnostics) ? undefined : parseTree(text, [], tolerant);
  if (tree === undefined) return { value: undefined, diagnostics, locate: () => ({ file }) };
  // The clone gives objects their usual prototype, which the parser leaves off.
  return { value: structuredClone(getNodeValue(tree)), diagnostics, locate: locator.atPath };
}

/** The quick way, for strict JSON that is not too deep and lost no key to a repeat. */
function parsePlain(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return keysIn(value, 1) === colonsIn(text) ? value : undefined;
  } catch {
    return undefined;
  }
}

function keysIn(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth > maxDepth) return Number.POSITIVE_INFINITY;
  const children = Object.values(value);
  let count = Array.isArray(value) ? 0 : children.length;
  for (const child of children) count += keysIn(child, depth + 1);
  return count;
}

/** Colons outside strings, in text that is known to be strict JSON. */
function colonsIn(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === ":") count++;
    else if (text[at] === '"') {
      do at = text.indexOf('"', at + 1);
      while (isEscaped(text, at));
    }
  }
  return count;
}

function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - backslashes - 1] === "\\") backslashes++;
  return backslashes % 2 === 1;
}

/** Stops at the first error: later ones are mostly its echoes, and the parser recurses. */
function inspect(text: string, { atOffset }: Locator): Diagnostic[] {
  const repeats: Diagnostic[] = [];
  const open: Map<string, number>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Map()) <= maxDepth) return;
    const details = { ...atOffset(offset), fix: "flatten the document" };
    throw new Refusal(error("too_deep", `values are nested deeper than the limit of ${maxDepth} levels`, details));
  };
  const leave = (): void => void open.pop();
  const onObjectProperty = (key: string, offset: number): void => {
    const earlier = open.at(-1)?.get(key);
    open.at(-1)?.set(key, offset);
    if (earlier === undefined) return;
    const message = `the key ${shown(key)} is already on line ${atOffset(earlier).line}`;
    repeats.push(warning("duplicate_key", message, { ...atOffset(offset), fix: "keep one of the two" }));
  };
  const onError = (code: Parameters<typeof explainSyntax>[0], offset: number): never => {
    const [message, fix] = explainSyntax(code, text, offset);
    throw new Refusal(error("invalid_json", message, { ...atOffset(offset), fix }));
  };
  try {
    const brackets = { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave };
    visit(text, { ...brackets, onObjectProperty, onError }, tolerant);
    return repeats;
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.diagnostics;
    throw thrown;
  }
}
