import { classBody, isImport, listsExports, nameOf, startOf, withoutDocstring, wordsOf } from "./definitions.js";
import { type Node, withTree } from "./grammar.js";
import { languageOf } from "./index.js";

/** In characters: the longest class that is shown whole, and all that is shown only because it is used. */
const most = { wholeClass: 2500, used: 1800 };

/** What of a file matters to a task. Both texts parse. */
export interface Focus {
  /** The definitions that the task names, by default less the docstrings, which would only be copied. A long class keeps only its constructor and its named methods. */
  named: string;
  /** The imports and lists of exports, and the short definitions that the named ones use. */
  used: string;
}

/** Undefined if the file does not parse. */
export async function focusDefinitions(
  file: string,
  text: string,
  names: string[],
  withDocs = false,
): Promise<Focus | undefined> {
  const grammar = languageOf(file)?.grammar;
  if (!grammar) return undefined;
  const textOf = (node: Node): string => (withDocs ? node.text : withoutDocstring(node));
  const sourceOf = (node: Node): string =>
    text.slice(startOf(node) - node.startPosition.column, node.startIndex) + textOf(node);
  const isNamed = (node: Node): boolean => !listsExports(node) && names.includes(nameOf(node).replace(/.*\./, ""));

  function shownOf(node: Node): string | undefined {
    const members = classBody(node)?.namedChildren ?? [];
    if (!isNamed(node) && !members.some(isNamed)) return undefined;
    const [first] = members;
    if (!first || node.text.length <= most.wholeClass || !members.some(isNamed)) return sourceOf(node);
    const kept = members.filter((member) => isNamed(member) || /^(?:constructor|__init__)$/.test(nameOf(member)));
    const head = text.slice(node.startIndex, first.startIndex).trimEnd();
    return [head, ...kept.map(sourceOf), ...(grammar?.indents ? [] : ["}"])].join("\n");
  }

  return withTree(grammar, file, text, (root) => {
    if (root.hasError) return undefined;
    const statements = root.namedChildren;
    const named = statements.flatMap((node) => shownOf(node) ?? []).join("\n\n");
    const words = new Set(wordsOf({ text: named }));
    const helpers = statements.filter((node) => !isImport(node) && words.has(nameOf(node)) && !shownOf(node));
    let room = most.used;
    const sizeOf = (node: Node): number => withoutDocstring(node).length;
    const short = helpers
      .toSorted((a, b) => sizeOf(a) - sizeOf(b))
      .filter((node) => {
        room -= sizeOf(node);
        return room >= 0;
      });
    const used = statements.filter((node) => isImport(node) || listsExports(node) || short.includes(node));
    return { named, used: used.map(withoutDocstring).join("\n") };
  });
}
