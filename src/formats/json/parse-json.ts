import { getNodeValue, type Node, type ParseErrorCode, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { type Diagnostic, error, hasErrors, Refusal, warning } from "../diagnostic.js";
import type { Path, Reading, SourcePlace } from "../reading.js";
import { shown } from "../rules/suggest-choice.js";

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

interface Locator {
  atOffset(offset: number): SourcePlace;
  atPath(path: Path): SourcePlace;
}

/** Builds each index on first use, so that a clean file costs nothing and one with many faults is read once. */
function createLocator(text: string, file: string): Locator {
  let lineStarts: number[] | undefined;
  let root: Node | undefined;
  const properties = new Map<Node, Map<unknown, Node>>();

  function atOffset(offset: number): SourcePlace {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
  }

  function childOf(node: Node, key: string | number): Node | undefined {
    if (node.type === "array") return typeof key === "number" ? node.children?.[key] : undefined;
    const byKey = properties.get(node) ?? new Map(node.children?.map((entry) => [entry.children?.[0]?.value, entry]));
    properties.set(node, byKey);
    return byKey.get(key)?.children?.[1];
  }

  function atPath(path: Path): SourcePlace {
    root ??= parseTree(text, [], { allowTrailingComma: true });
    if (root === undefined) return { file };
    let node = root;
    for (const key of path) {
      const child = childOf(node, key);
      if (child === undefined) break;
      node = child;
    }
    return atOffset(node.offset);
  }

  return { atOffset, atPath };
}

type Explanation = [message: string, fix: string];

const cutShort = "close it; the file may have been cut short";
const byCode: Partial<Record<ReturnType<typeof printParseErrorCode>, Explanation>> = {
  CommaExpected: ["a comma is missing before this", "add the comma"],
  ColonExpected: ["a colon is missing after the key", "add the colon"],
  PropertyNameExpected: ["a key is missing", "write a key in double quotes, or remove the stray comma"],
  ValueExpected: ["a value is missing", "write a value, or remove the stray comma"],
  CloseBraceExpected: ["an object has no closing }", cutShort],
  CloseBracketExpected: ["a list has no closing ]", cutShort],
  UnexpectedEndOfComment: ["a comment has no closing */", cutShort],
  UnexpectedEndOfString: ["a string has no closing quote on its line", "close it, and write a line break as \\n"],
  EndOfFileExpected: ["there is more text after the document", "remove it, or the bracket that closes too early"],
  InvalidEscapeCharacter: ["a string has a backslash that starts no escape", "write \\\\, or / in a path"],
  InvalidUnicode: ["a string has \\u without four hex digits", "write \\\\, or / in a path"],
  InvalidCharacter: ["a string holds a raw tab or control character", "write a tab as \\t"],
};

/** What editors, chats and merges leave in a file, known by how the offending text starts. */
const byText: [RegExp, Explanation][] = [
  [/^[“”„‘’]/, ["curly quotes are not JSON", 'use straight double quotes (")']],
  [/^'/, ["single quotes are not JSON", 'use double quotes (")']],
  [/^```/, ["a Markdown code fence is not JSON", "remove the ``` lines"]],
  [/^(<{7}|={7}|>{7})/, ["a merge conflict is unresolved", "resolve it, and remove its markers"]],
  [/^#/, ["# does not start a comment in JSON", "use //"]],
  [/^(True|False|None)\b/, ["Python's True, False and None are not JSON", "write true, false or null"]],
  [/^.?\0/s, ["the file holds NUL bytes, as UTF-16 does", "save it as UTF-8"]],
  [/^[\p{Zs}\p{Cf}]/u, ["an invisible character or no-break space is not JSON", "retype it as a plain space"]],
];

function explainSyntax(code: ParseErrorCode, text: string, offset: number): Explanation {
  if (text.trim() === "") return ["the file is empty", "write a JSON document in it, or remove it"];
  const rest = text.slice(offset, offset + 20);
  if (rest === "") return ["the file ends before the document does", "close it; the file may have been cut short"];
  return (
    byText.find(([start]) => start.test(rest))?.[1] ??
    byCode[printParseErrorCode(code)] ?? [
      `${JSON.stringify(rest.split(/[\s,:]/)[0])} is not JSON`,
      "put keys and text in double quotes",
    ]
  );
}
