import type { Node, Parser } from "web-tree-sitter";
import { packageFile } from "../workspace/package-file.js";

export type { Node };

/** How to find and alter a language's functions in its tree-sitter tree. Lists hold the types of nodes. */
export interface Grammar {
  /** One of the `grammars` that scripts/build.mjs ships. */
  nameFor(file: string): string;
  functions: string[];
  /** Nodes whose children are statements. */
  blocks: string[];
  /** Whether code may be put before this child of a block. */
  isStatement?(node: Node): boolean;
  /** A function that cannot take added code, or that a test run is not expected to reach. */
  isExempt?(fn: Node, file: string): boolean;
  /** A statement that creates the folder or file `mark`, also if that comes and goes, with what the file needs for it. */
  probe(mark: string): string;
  /** What goes before and after a value, or a statement outside any block, so that the probe runs first. */
  enclose?(node: Node, probe: string): [open: string, close: string] | undefined;
  beforeProbes?(root: Node): Splice;
  /** A statement that leaves a function with this value, and lets the code after it compile. */
  leave(value: string): string;
  /** What the function could return that says nothing, the emptiest first. `wide` asks for every guess. */
  neutralValues(fn: Node, wide: boolean): string[];
  /** Where this is set, statements are parted by lines and not by signs. */
  indents?: boolean;
  /** For a compiled language, how declarations are told apart and added. */
  declarations?: Declarations;
}

export interface Declarations {
  /** The node whose children are the members, if this declaration has any. */
  membersOf(node: Node): Node | undefined;
  /** What identifies a declaration among its siblings. An import, or a group of them, has none. */
  keyOf(node: Node): string | undefined;
  /** For a declaration that groups several names: each of them. */
  specsOf?(node: Node): Node[] | undefined;
  /** Adds to the text the imports of the new file that it needs. */
  addImports(text: string, before: Node, after: Node): string;
  /** A body for when no neutral value is known. */
  stub: string;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const insertAt = (start: number, text: string): Splice => ({ start, end: start, text });
export const replacing = ({ startIndex, endIndex }: Node, text: string): Splice => ({
  start: startIndex,
  end: endIndex,
  text,
});

/** The splices must not overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const sorted = splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const parts = sorted.map(({ start, text: added }, index) => text.slice(sorted[index - 1]?.end ?? 0, start) + added);
  return parts.join("") + text.slice(sorted.at(-1)?.end ?? 0);
}

const parsers = new Map<string, Promise<Parser>>();
let library: Promise<typeof import("web-tree-sitter")> | undefined;

/** Lends the root of a text's tree. It tolerates errors, so it cannot judge syntax. No node may outlive the call. */
export async function withTree<T>(
  grammar: Grammar,
  file: string,
  text: string,
  use: (root: Node) => T | Promise<T>,
): Promise<T> {
  const name = grammar.nameFor(file);
  const parser = parsers.get(name) ?? openParser(name);
  parsers.set(name, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`tree-sitter gave no tree for ${file}`);
  try {
    return await use(tree.rootNode);
  } finally {
    tree.delete();
  }
}

async function openParser(name: string): Promise<Parser> {
  const locateFile = (file: string): string => packageFile(`dist/grammars/${file}`);
  library ??= import("web-tree-sitter").then((loaded) => loaded.Parser.init({ locateFile }).then(() => loaded));
  const { Language, Parser } = await library;
  return new Parser().setLanguage(await Language.load(locateFile(`tree-sitter-${name}.wasm`)));
}

export const fieldText = (node: Node, field: string): string => node.childForFieldName(field)?.text ?? "";

/** A function's own name, or the one that it is bound to. A callback has none. */
export function nameOfFunction(fn: Node): string {
  const { parent } = fn;
  const isBound = parent && /declarator|pair|field_definition|assignment/.test(parent.type);
  const bound = isBound ? ["name", "key", "property", "left"].map((field) => fieldText(parent, field)) : [];
  return fieldText(fn, "name") || (bound.find(Boolean) ?? "").replace(/.*\./s, "");
}

/** The statements of a function's block, without comments and the like. */
export function statementsOf(grammar: Grammar, block: Node): Node[] {
  return block.namedChildren.flatMap((child) => {
    if (child.type === "statement_list") return statementsOf(grammar, child);
    return child.type.includes("comment") || grammar.isStatement?.(child) === false ? [] : [child];
  });
}

/** Puts a statement before another. */
export function before(grammar: Grammar, statement: Node, added: string): Splice {
  const { startIndex, startPosition, tree } = statement;
  if (!grammar.indents) return insertAt(startIndex, `${added} `);
  const lead = tree.rootNode.text.slice(
    startIndex - startPosition.column - tree.rootNode.startIndex,
    startIndex - tree.rootNode.startIndex,
  );
  return insertAt(startIndex, lead.trim() === "" ? `${added}\n${lead}` : `${added}; `);
}

/** Makes a function return `value` before it does anything. */
export function returnAtOnce(grammar: Grammar, fn: Node, value: string): Splice | undefined {
  const body = fn.childForFieldName("body");
  if (!body) return undefined;
  if (!/block|_body$/.test(body.type)) return replacing(body, `(${value || "undefined"})`);
  const [first] = statementsOf(grammar, body);
  return first && before(grammar, first, grammar.leave(value));
}

/** The expressions that a function itself returns, leaving out those of the functions inside it. */
export function returnedBy(grammar: Pick<Grammar, "functions">, fn: Node): Node[] {
  const body = fn.childForFieldName("body");
  if (!body) return [];
  if (!/block|_body$/.test(body.type)) return [body];
  const isOwn = (node: Node | null): boolean =>
    node !== null && (grammar.functions.includes(node.type) ? node.id === fn.id : isOwn(node.parent));
  const said = body.descendantsOfType(["return_statement", "return_expression"]).filter(isOwn);
  const tail = body.lastNamedChild;
  const isValue = tail && !/statement|declaration|definition|comment|item/.test(tail.type);
  return [...said.flatMap((node) => node.firstNamedChild ?? []), ...(isValue ? [tail] : [])];
}

type Kind = "number" | "text" | "truth" | "list";

/** For a language without declared types: neutral values by how the results are written. */
export function guessNeutralValues(results: Node[], spellings: Record<Kind, string[]>, wide: boolean): string[] {
  const kindOf = ({ type, text }: Node): Kind | undefined => {
    if (/string/.test(type)) return "text";
    if (/^(?:true|false|comparison_operator|not_operator)$/.test(type) || /^![^=]/.test(text)) return "truth";
    if (/^(?:array|list|list_comprehension)$/.test(type)) return "list";
    if (/^(?:number|integer|float)$/.test(type)) return "number";
    if (!type.startsWith("binary")) return undefined;
    if (/[=!]==?|[<>]=? /.test(text)) return "truth";
    return /["'`]/.test(text) ? "text" : /\|\||&&|\?\?/.test(text) ? undefined : "number";
  };
  const kinds = results.map(kindOf);
  const guessed: Kind[] = wide && kinds.includes(undefined) ? ["number", "text", "list", "truth"] : [];
  return ["", ...new Set([...kinds, ...guessed].flatMap((kind) => (kind ? spellings[kind] : [])))];
}
