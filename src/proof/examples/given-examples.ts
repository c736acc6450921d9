import { type Example, findExamples } from "../../languages/find-examples.js";
import { type Grammar, type Node, nameOfFunction, withTree } from "../../languages/grammar.js";
import { languageOf } from "../../languages/index.js";
import { readBytes } from "../../workspace/read-text.js";

const most = { examples: 60, callLength: 400 };

/** A file as it is in its folder, and what its author was given. */
export interface Written {
  folder: string;
  file: string;
  before: string;
  task: string;
}

/** A path or an address, which would send the code where no test does. */
const place = /["'](?:[.~]|[^"']*(?:[/\\]|\.[a-z]\w{0,4}["']|\d\.\d+\.\d+\.\d|[a-z]:\d))/i;

/**
 * The examples of the top-level functions that changed: the task's, and those that the file had and still has.
 * The author's own are no evidence. Only literals serve.
 */
export async function givenExamples({ folder, file, before, task }: Written): Promise<Required<Example>[]> {
  const grammar = languageOf(file)?.grammar;
  if (!grammar) return [];
  const text = readBytes(folder, file)?.toString() ?? "";
  const names = await withTree(grammar, file, text, (root) =>
    root
      .descendantsOfType(grammar.functions)
      .flatMap((fn) => (before.includes(fn.text) || isNested(fn) ? [] : nameOfFunction(fn) || [])),
  );
  const documented = (source: string): Promise<Example[]> =>
    withTree(grammar, file, source, (root) => proseOf(root).flatMap((prose) => findExamples(prose, names)));
  const standing = new Set((await documented(text)).map(({ call, stated }) => call + stated));
  const kept = (await documented(before)).filter(({ call, stated }) => standing.has(call + stated));

  const examples = new Map<string, Required<Example>>();
  for (const { call, stated } of [...findExamples(task, names), ...kept].slice(0, most.examples)) {
    if (stated === undefined || examples.has(call) || place.test(call)) continue;
    const isPlain = (await takesLiterals(grammar, file, call)) && (await takesLiterals(grammar, file, `f(${stated})`));
    if (isPlain) examples.set(call, { call, stated });
  }
  return [...examples.values()];
}

/** A call by a method's name alone would reach some other function. */
function isNested({ parent }: Node): boolean {
  return parent !== null && (/^(?:block|statement_block|class_body)$/.test(parent.type) || isNested(parent));
}

function proseOf(root: Node): string[] {
  const isDocstring = ({ type, parent }: Node): boolean => type === "string" && parent?.type === "expression_statement";
  return root
    .descendantsOfType(["comment", "string"])
    .filter((node) => node.type === "comment" || isDocstring(node))
    .map(({ text }) => text.replace(/(?:"""|''')$/, ""));
}

/** With no arguments, prose only names the function. */
async function takesLiterals(grammar: Grammar, file: string, call: string): Promise<boolean> {
  if (call.length > most.callLength) return false;
  return withTree(grammar, file, call, (root) => {
    const [node] = root.descendantsOfType(["call", "call_expression"]);
    const given = node?.text === call ? node.childForFieldName("arguments") : null;
    return given !== null && given.namedChildCount > 0 && !given.hasError && isLiteral(given);
  });
}

const literalParts =
  /^(?:argument_list|arguments|keyword_argument|list|tuple|set|dictionary|array|object|pair|property_identifier|unary_\w+|integer|float|number|true|false|none|null|string(?:_\w+)?|escape_sequence)$/;

function isLiteral(node: Node): boolean {
  const isKeyword = node.parent?.type === "keyword_argument" && node.parent.firstChild?.id === node.id;
  return isKeyword || (literalParts.test(node.type) && node.namedChildren.every(isLiteral));
}
