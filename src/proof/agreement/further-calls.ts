import { applySplices, type Grammar, type Node, nameOfFunction, withTree } from "../../languages/grammar.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import { folderFiles } from "../../workspace/project-files.js";
import { readBytes } from "../../workspace/read-text.js";

const most = { calls: 60, testFiles: 40, callLength: 400, number: 10_000 };

/**
 * Calls of the functions that `file` has changed since it read `before`, which no test makes: the examples in its own
 * comments, and the tests' calls with one value altered. Only calls whose arguments are all literals serve.
 */
export async function furtherCalls(folder: string, file: string, before: string): Promise<string[]> {
  const language = languageOf(file);
  const grammar = language?.grammar;
  if (!grammar) return [];
  const read = (one: string): string => readBytes(folder, one)?.toString() ?? "";
  const text = read(file);
  const names = await withTree(grammar, file, text, (root) =>
    root
      .descendantsOfType(grammar.functions)
      .flatMap((fn) => (before.includes(fn.text) ? [] : nameOfFunction(fn) || [])),
  );
  const startOfCall = (line: string): number => Math.max(-1, ...names.map((name) => line.indexOf(`${name}(`)));
  const tests = folderFiles(folder)
    .paths.filter((one) => isTestFile(one) && languageOf(one) === language)
    .map(read)
    .filter((source) => startOfCall(source) >= 0)
    .slice(0, most.testFiles);
  const examples = text.split("\n").flatMap((line) => (startOfCall(line) < 0 ? [] : line.slice(startOfCall(line))));
  const callsIn = async (sources: string[]): Promise<string[][]> =>
    (await Promise.all(sources.map((source) => literalCalls(grammar, file, source, names)))).flat();
  const [tested, shown] = [await callsIn(tests), await callsIn(examples)];
  // Each call has its turn before any has a second.
  const inTurn = [...shown, ...tested].flatMap((family) => family.map((call, turn) => ({ call, turn })));
  const calls = new Set(inTurn.sort((a, b) => a.turn - b.turn).map(({ call }) => call));
  for (const [call = ""] of tested) calls.delete(call);
  return [...calls].slice(0, most.calls);
}

const literalParts =
  /^(?:argument_list|arguments|list|tuple|set|dictionary|array|object|pair|property_identifier|unary_\w+|integer|float|number|true|false|none|null|string(?:_\w+)?|escape_sequence)$/;
const isLiteral = (node: Node): boolean => literalParts.test(node.type) && node.namedChildren.every(isLiteral);

/** Each call as it is written, followed by its variations. */
function literalCalls(grammar: Grammar, file: string, source: string, names: string[]): Promise<string[][]> {
  return withTree(grammar, file, source, (root) =>
    root.descendantsOfType(["call", "call_expression"]).flatMap((call) => {
      const name = call.childForFieldName("function")?.text.split(".").at(-1) ?? "";
      const given = call.childForFieldName("arguments");
      if (!names.includes(name) || !given || given.hasError || given.text.length > most.callLength) return [];
      if (!isLiteral(given)) return [];
      const varied = given.descendantsOfType(["list", "array", "string", "integer", "number"]).flatMap((node) => {
        const [start, end] = [node.startIndex - given.startIndex, node.endIndex - given.startIndex];
        return variationsOf(node).map((text) => applySplices(given.text, [{ start, end, text }]));
      });
      return [[given.text, ...varied].map((text) => name + text.replace(/\s*\n\s*/g, " "))];
    }),
  );
}

/** They stay near the value, since the code's promise may not reach far: a sign is kept, and nothing becomes empty. */
function variationsOf(node: Node): string[] {
  const { type, text, namedChildren } = node;
  if (type === "list" || type === "array")
    return reorderings(namedChildren.map((item) => item.text)).map((items) => `[${items.join(", ")}]`);
  if (type === "string") {
    // Another path or address would send the code where no test does.
    const [, quote, body] = /^(["'])((?![.~])[^\\/"'\n]+)\1$/.exec(text) ?? [];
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
