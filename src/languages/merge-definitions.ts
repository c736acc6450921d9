import {
  bare,
  classBody,
  docstringOf,
  isImport,
  nameOf,
  startOf,
  withoutDocstring,
  wordsOf,
  wrappersOf,
} from "./definitions.js";
import {
  applySplices,
  fieldText,
  type Grammar,
  insertAt,
  type Node,
  replacing,
  type Splice,
  withTree,
} from "./grammar.js";
import { languageOf } from "./index.js";

/** In these languages a definition stands alone, so one that comes without its file can be put in its place. */
export const takesDefinitions = (file: string): boolean => languageOf(file)?.imports !== undefined;

/**
 * The file with `code`'s definitions in place of those of the same names, and its new ones added. Calls that only try
 * them out are dropped, and so is its invention of a definition that the file has outside what was `seen` of it.
 * Undefined when `code` holds no definition, or a statement whose place would be a guess.
 */
export async function mergeDefinitions(
  file: string,
  current: string,
  code: string,
  seen = current,
): Promise<string | undefined> {
  const grammar = languageOf(file)?.grammar;
  if (!grammar) return undefined;
  return withTree(grammar, file, current, (old) =>
    withTree(grammar, file, code, (root) => {
      if (old.hasError || root.hasError) return undefined;
      const fresh = changedIn(root, old);
      const imports = fresh.filter(isImport);
      const kept = withoutTrials(
        fresh.filter((node) => !isImport(node)),
        old,
      );
      if (!kept?.length || kept.some((node) => !nameOf(node))) return undefined;
      const [added, placed] = [addImports(imports, old), placeAll({ grammar, seen }, kept, old)];
      return added && placed && applySplices(current, [...added, ...placed]).trimEnd();
    }),
  );
}

interface Merging {
  grammar: Grammar;
  seen: string;
}

/** The statements of `block` that do not merely repeat one of `old`. */
function changedIn(block: Node, old: Node): Node[] {
  const had = new Set(old.namedChildren.flatMap((node) => [node.text, withoutDocstring(node)]));
  return block.namedChildren.filter((node) => !had.has(node.text) && node.type !== "comment");
}

const trial =
  /^(?:print\(|console\.\w+\(|assert\b|if __name__ ==|(?:def |function )?test_?\w*\(\)|(?:test|it|describe)\(|["']{3})/;
const tryingCall = /^(?:(?:(?:const|let|var) )?(?:result|output|answer)\w* = )?([\w$]+)\((.*)/s;
const isVariable = ({ text }: Node): boolean =>
  /^(?:(?:const|let|var) )?[\w$]+ *[:=](?![^\n]*(?:=>|function\b))/.test(text);

/** Without example calls, and the new variables that only those use. Undefined if they may have reset one of the file's. */
function withoutTrials(nodes: Node[], old: Node): Node[] | undefined {
  const known = new Set(old.namedChildren.map(nameOf));
  const functions = new Set(nodes.filter((node) => !isVariable(node)).flatMap((node) => nameOf(node) || []));
  function isTrial(node: Node): boolean {
    const [, name = "", given = ""] = tryingCall.exec(node.text) ?? [];
    // A call that hands a function on registers it.
    const handsOn = (given.match(/[\w$]+(?![\w$(])/g) ?? []).some((word) => functions.has(word));
    const isKnown = nameOf(node) !== "" && known.has(nameOf(node));
    return !isKnown && (trial.test(node.text) || (functions.has(name) && !handsOn));
  }
  if (!nodes.some(isTrial)) return nodes;
  if (nodes.some((node) => isVariable(node) && known.has(nameOf(node)))) return undefined;
  const kept = new Set(nodes.filter((node) => !isTrial(node) && !isVariable(node)));
  // The set grows as it is walked, since a variable that is kept may use another.
  for (const node of kept) {
    const used = new Set(wordsOf(node));
    // A parameter often has the name of the example's variable.
    const parameters = bare(node).childForFieldName("parameters")?.namedChildren ?? [node.firstChild ?? node];
    for (const parameter of parameters) used.delete(wordsOf(parameter)[0] ?? "");
    const callsCode = (variable: Node): boolean => variable.text.includes(`${nameOf(node)}(`);
    for (const other of nodes) if (isVariable(other) && used.has(nameOf(other)) && !callsCode(other)) kept.add(other);
  }
  return nodes.filter((node) => kept.has(node));
}

const nameTypes = ["identifier", "shorthand_property_identifier_pattern"];

/** An import of a module that the file already names could bind a name twice, which only Python allows. */
function addImports(imports: Node[], old: Node): Splice[] | undefined {
  const present = old.namedChildren.filter(isImport);
  const moduleOf = ({ text }: Node): string | undefined => /["']([^"']+)["']/.exec(text)?.[1];
  const bound = (node: Node): string[] => node.descendantsOfType(nameTypes).map(({ text }) => text);
  const [last, first] = [present.at(-1), old.namedChildren.find((node) => nameOf(node))];
  const splices: Splice[] = [];
  for (const node of imports) {
    const isTwin = (one: Node): boolean =>
      moduleOf(node) !== undefined &&
      moduleOf(one) === moduleOf(node) &&
      bound(one).some((name) => name !== "require" && bound(node).includes(name));
    const twin = present.find(isTwin);
    if (twin && !bound(twin).every((name) => bound(node).includes(name))) return undefined;
    if (twin) splices.push(replacing(twin, node.text));
    else if (last) splices.push(insertAt(last.endIndex, `\n${node.text}`));
    else splices.push(insertAt(first ? startOf(first) : 0, `${node.text}\n${node === imports.at(-1) ? "\n" : ""}`));
  }
  return splices;
}

/** Puts each definition among the members of `home`: a file, or the body of a class. */
function placeAll(merging: Merging, nodes: Node[], home: Node): Splice[] | undefined {
  const members = home.namedChildren.filter((member) => member.type !== "comment");
  const isLoose = (node: Node): boolean =>
    !home.parent &&
    /^\((?:self|cls)\b/.test(fieldText(bare(node), "parameters")) &&
    !members.some((member) => nameOf(member) === nameOf(node));
  const twinsOf = (node: Node): Node[] => {
    const near = isLoose(node) ? members.flatMap((member) => classBody(member)?.namedChildren ?? []) : members;
    const named = near.filter((one) => nameOf(one) === nameOf(node));
    // Overloads, and a property and its setter, share a name.
    const formOf = (one: Node): string => [bare(one).type, ...wrappersOf(one)].join();
    const alike = named.filter((one) => formOf(one) === formOf(node));
    return alike.length === 1 ? alike : named;
  };
  const twins = nodes.map(twinsOf);
  if (twins.some(({ length }) => length > 1) || new Set(nodes.map(nameOf)).size < nodes.length) return undefined;
  const end = members.findLast((member) => nameOf(member) && !/^(?:module\.|export )/.test(nameOf(member)));
  const splices: Splice[] = [];
  for (const [at, node] of nodes.entries()) {
    const [twin] = twins[at] ?? [];
    if (twin) {
      const replaced = replace(merging, twin, node);
      if (!replaced) return undefined;
      splices.push(...replaced);
      continue;
    }
    // A new one keeps its place beside the known ones that came with it.
    const [next] = twins.slice(at).flat();
    const neighbour = next ?? twins.flat().at(-1) ?? end;
    if (!neighbour || isLoose(node) !== (neighbour.parent?.id !== home.id)) return undefined;
    const { column } = neighbour.startPosition;
    const { text: all, startIndex } = node.tree.rootNode;
    const text = indented(all.slice(startOf(node) - startIndex, node.endIndex - startIndex), node, column);
    const gap = (merging.grammar.indents && column === 0 ? "\n\n\n" : "\n\n") + " ".repeat(column);
    splices.push(next ? insertAt(startOf(next), text + gap) : insertAt(neighbour.endIndex, gap + text));
  }
  return splices;
}

/** The names of a statement that declares or exports several. */
function listedIn(node: Node): string[] {
  const declared = bare(node).namedChildren.filter(({ type }) => type === "variable_declarator");
  const exported = /^(?:module\.exports = |export (?:default )?)\{/.test(node.text) ? wordsOf(node) : [];
  return [...declared.map((one) => fieldText(one, "name")), ...exported];
}

/**
 * What the new one leaves unsaid stays: the export, decorators, the docstring, and a class's bases and other members.
 * No splice for one that was not seen, and undefined where something would be lost.
 */
function replace(merging: Merging, old: Node, node: Node): Splice[] | undefined {
  const [oldBody, body] = [classBody(old), classBody(node)];
  if (oldBody && body) {
    const members = changedIn(body, oldBody);
    const headOf = (one: Node, inner: Node): string[] =>
      one.text.slice(0, inner.startIndex - one.startIndex).match(/[\w$]+/g) ?? [];
    const keepsHead = headOf(node, body).every((word) => headOf(old, oldBody).includes(word));
    return keepsHead && members.every(nameOf) ? placeAll(merging, members, oldBody) : undefined;
  }
  const { grammar, seen } = merging;
  if (!seen.includes(old.text) && !seen.includes(withoutDocstring(old))) return [];
  if (listedIn(old).some((name) => !listedIn(node).includes(name))) return undefined;
  const [before, after] = [wrappersOf(old), wrappersOf(node)];
  const kindOf = (wrapper: string): string => wrapper.replace(/\(.*/s, "");
  const addsNothing = after.every((wrapper) => before.includes(wrapper));
  if (!addsNothing && !before.every((wrapper) => after.map(kindOf).includes(kindOf(wrapper)))) return undefined;
  const [target, source] = addsNothing ? [bare(old), bare(node)] : [old, node];
  const text = grammar.indents ? withDocstring(bare(old), source, seen) : source.text;
  return text === undefined ? undefined : [replacing(target, indented(text, node, old.startPosition.column))];
}

/** The new function's text, with the old docstring unless that was seen, and its own has as many examples. */
function withDocstring(old: Node, node: Node, seen: string): string | undefined {
  const [docstring, own] = [docstringOf(old), docstringOf(node)];
  const examples = ({ text }: Node): number => text.split(`${nameOf(old)}(`).length;
  const first = bare(node).childForFieldName("body")?.firstNamedChild;
  const colon = bare(node).children.find(({ type }) => type === ":");
  if (!docstring || !first || !colon) return node.text;
  if (own && seen.includes(docstring.text) && examples(own) >= examples(docstring)) return node.text;
  // A body on the line of its `def` leaves no room for a docstring.
  if (first.startPosition.row === colon.endPosition.row) return undefined;
  // It is put in the new function's margin, so that it ends up where it was.
  const kept = indented(docstring.text, old, node.startPosition.column);
  if (own)
    return applySplices(node.text, [
      { start: own.startIndex - node.startIndex, end: own.endIndex - node.startIndex, text: kept },
    ]);
  const lines = node.text.split("\n");
  const margin = /^\s*/.exec(lines[first.startPosition.row - node.startPosition.row] ?? "")?.[0];
  return lines.toSpliced(colon.endPosition.row - node.startPosition.row + 1, 0, margin + kept).join("\n");
}

/** A node's text, whose first line starts at `column`. */
function indented(text: string, { startPosition }: Node, column: number): string {
  const more = column - startPosition.column;
  return more >= 0
    ? text.replace(/\n(?=.)/g, `\n${" ".repeat(more)}`)
    : text.replaceAll(`\n${" ".repeat(-more)}`, "\n");
}
