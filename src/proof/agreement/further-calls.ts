import { applySplices, type Grammar, type Node, nameOfFunction, withTree } from "../../languages/grammar.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import { folderFiles } from "../../workspace/project-files.js";
import { readBytes } from "../../workspace/read-text.js";
import { type Example, findExamples } from "./find-examples.js";

const most = { calls: 60, testFiles: 40, callLength: 400, number: 10_000 };

/** A file as it is in its folder, and what its author was given. */
export interface Written {
  folder: string;
  file: string;
  before: string;
  task: string;
}

/**
 * The examples of the functions that changed: the task's, and those that the file had and still has. The author's own
 * are no evidence. Only literals serve, and no path or address, which would send the code where no test does.
 */
export async function givenExamples(written: Written): Promise<Example[]> {
  return examplesOf(written, await readChange(written));
}

async function examplesOf({ file, before, task }: Written, { grammar, text, names }: Change): Promise<Example[]> {
  if (!grammar) return [];
  const documented = (source: string): Promise<Example[]> =>
    withTree(grammar, file, source, (root) => proseOf(root).flatMap((prose) => findExamples(prose, names)));
  const standing = new Set((await documented(text)).map(({ call, stated }) => call + stated));
  const kept = (await documented(before)).filter(({ call, stated }) => standing.has(call + stated));
  const isPlain = async (call: string): Promise<boolean> => (await literalCalls(grammar, file, call))[0]?.call === call;
  const examples = new Map<string, Example>();
  for (const { call, stated } of [...findExamples(task, names), ...kept].slice(0, most.calls)) {
    if (examples.get(call)?.stated || place.test(call) || !(await isPlain(call))) continue;
    examples.set(call, { call, stated: stated && (await isPlain(`result(${stated})`)) ? stated : undefined });
  }
  return [...examples.values()];
}

const place = /["'](?:[.~]|[^"']*(?:[/\\]|\.[a-z]\w{0,4}["']|\d\.\d+\.\d+\.\d|[a-z]:\d))/i;

function proseOf(root: Node): string[] {
  const isDocstring = ({ type, parent }: Node): boolean => type === "string" && parent?.type === "expression_statement";
  const nodes = root.descendantsOfType(["comment", "string"]);
  return nodes
    .filter((node) => node.type === "comment" || isDocstring(node))
    .map(({ text }) => text.replace(/(?:"""|''')$/, ""));
}

/** The given examples, then those and the tests' literal calls with one value altered. */
export async function furtherCalls(written: Written): Promise<Example[]> {
  const { folder, file } = written;
  const change = await readChange(written);
  const { grammar, names } = change;
  if (!grammar) return [];
  const tests = folderFiles(folder)
    .paths.filter((one) => isTestFile(one) && languageOf(one) === languageOf(file))
    .map((one) => readBytes(folder, one)?.toString() ?? "")
    .filter((source) => names.some((name) => source.includes(`${name}(`)))
    .slice(0, most.testFiles);
  const examples = await examplesOf(written, change);
  const found = await Promise.all(
    [...examples.map(({ call }) => call), ...tests].map((source) => literalCalls(grammar, file, source)),
  );
  const families = found.flat().filter(({ name, call }) => names.includes(name) && !place.test(call));
  // Each call has its turn before any has a second.
  const inTurn = families.flatMap(({ varied }) => varied.map((call, turn) => ({ call, turn })));
  const calls = new Set(inTurn.sort((a, b) => a.turn - b.turn).map(({ call }) => call));
  for (const { call } of families) calls.delete(call);
  return [...examples, ...[...calls].map((call) => ({ call }))].slice(0, most.calls);
}

interface Change {
  grammar: Grammar | undefined;
  text: string;
  /** The top-level functions that changed. */
  names: string[];
}

async function readChange({ folder, file, before }: Written): Promise<Change> {
  const grammar = languageOf(file)?.grammar;
  const text = readBytes(folder, file)?.toString() ?? "";
  const changedIn = (functions: Node[]): string[] =>
    functions.flatMap((fn) => (before.includes(fn.text) || isNested(fn) ? [] : nameOfFunction(fn) || []));
  const names = grammar
    ? await withTree(grammar, file, text, (root) => changedIn(root.descendantsOfType(grammar.functions)))
    : [];
  return { grammar, text, names };
}

/** A call by a method's name alone would reach some other function. */
function isNested({ parent }: Node): boolean {
  return parent !== null && (/^(?:block|statement_block|class_body)$/.test(parent.type) || isNested(parent));
}

const literalParts =
  /^(?:argument_list|arguments|keyword_argument|list|tuple|set|dictionary|array|object|pair|property_identifier|unary_\w+|integer|float|number|true|false|none|null|string(?:_\w+)?|escape_sequence)$/;

function isLiteral(node: Node): boolean {
  const isKeyword = node.parent?.type === "keyword_argument" && node.parent.firstChild?.id === node.id;
  return isKeyword || (literalParts.test(node.type) && node.namedChildren.every(isLiteral));
}

/** Each call whose arguments are all literals, as it is written and in its variations. */
function literalCalls(grammar: Grammar, file: string, source: string) {
  return withTree(grammar, file, source, (root) =>
    root.descendantsOfType(["call", "call_expression"]).flatMap((node) => {
      const name = node.childForFieldName("function")?.text.split(".").at(-1) ?? "";
      const given = node.childForFieldName("arguments");
      if (!given || given.hasError || given.text.length > most.callLength || !isLiteral(given)) return [];
      const callWith = (text: string): string => name + text.replace(/\s*\n\s*/g, " ");
      const varied = given.descendantsOfType(["list", "array", "string", "integer", "number"]).flatMap((value) => {
        const [start, end] = [value.startIndex - given.startIndex, value.endIndex - given.startIndex];
        return variationsOf(value).map((text) => callWith(applySplices(given.text, [{ start, end, text }])));
      });
      return { name, call: callWith(given.text), varied };
    }),
  );
}

/** They stay near the value, since the code's promise may not reach far: a sign is kept, and nothing becomes empty. */
function variationsOf(node: Node): string[] {
  const { type, text, namedChildren } = node;
  if (type === "list" || type === "array")
    return reorderings(namedChildren.map((item) => item.text)).map((items) => `[${items.join(", ")}]`);
  if (type === "string") {
    const [, quote, body] = /^(["'])([^\\"'\n]+)\1$/.exec(text) ?? [];
    if (body === undefined || node.parent?.childForFieldName("key")?.id === node.id) return [];
    const gap = body.includes(" ") ? " " : "";
    return reorderings(gap ? body.split(gap) : [...body]).map((parts) => quote + parts.join(gap) + quote);
  }
  const value = /^\d+$/.test(text) ? Number(text) : Infinity;
  return value > most.number ? [] : [value + 1, value - 1, value * 2 + 3].filter((near) => near > 0).map(String);
}

function reorderings(items: string[]): string[][] {
  if (items.length < 2) return items.length === 1 ? [[...items, ...items]] : [];
  return [items.slice(1), items.toReversed(), [...items, ...items.slice(0, 1)], items.slice(0, -1)];
}
