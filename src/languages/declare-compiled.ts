import { fingerprint } from "./emptiness.js";
import {
  applySplices,
  type Declarations,
  fieldText,
  type Grammar,
  insertAt,
  type Node,
  nameOfFunction,
  replacing,
  type Splice,
  withTree,
} from "./grammar.js";
import type { OldCode } from "./language.js";
import { calledIn } from "./symbols.js";

/**
 * Declared but empty, for a language whose compiler checks types. The old text gets each new declaration, with its
 * functions returning zero values. A changed type or signature is taken from the new text, around the old body.
 */
export function compiledOldCode(grammar: Grammar & { declarations: Declarations }): OldCode {
  const { declarations } = grammar;
  const functionsIn = (node: Node): Node[] => node.descendantsOfType(grammar.functions);
  const printOf = (fn: Node): string => fingerprint(nameOfFunction(fn), fn.text);

  /** With the attributes and comments above it. */
  function emptied(node: Node, moved: ReadonlySet<string>): string {
    let first = node;
    while (first.previousNamedSibling?.type === "attribute_item") first = first.previousNamedSibling;
    const { rootNode } = node.tree;
    const text = rootNode.text.slice(first.startIndex - rootNode.startIndex, node.endIndex - rootNode.startIndex);
    const splices = functionsIn(node).flatMap((fn): Splice[] => {
      const body = fn.childForFieldName("body");
      if (!body || moved.has(printOf(fn)) || fn.type.includes("constructor")) return [];
      const [value] = grammar.neutralValues(fn, false);
      const at = body.startIndex + 1 - first.startIndex;
      return [insertAt(at, ` ${value === undefined ? declarations.stub : grammar.leave(value)} `)];
    });
    return applySplices(text, splices);
  }

  function merge(old: Node, fresh: Node, end: number, moved: ReadonlySet<string>): Splice[] {
    const known = new Map(old.namedChildren.map((node) => [declarations.keyOf(node), node]));
    return fresh.namedChildren.flatMap((node): Splice[] => {
      const key = declarations.keyOf(node);
      if (key === undefined) return [];
      const was = known.get(key);
      const specs = declarations.specsOf?.(node) ?? [];
      if (specs.length > 1) return mergeGroup(node, specs, old, end);
      if (!was) return [insertAt(end, `\n${emptied(node, moved)}\n`)];
      if (was.text === node.text) return [];
      const [members, oldMembers] = [node, was].map(declarations.membersOf);
      if (members && oldMembers) return merge(oldMembers, members, oldMembers.endIndex - 1, moved);
      const [body, oldBody] = [node, was].map((one) => one.childForFieldName("body"));
      // The old body would not compile against a signature that has changed.
      const callsChanged = [...calledIn(oldBody?.text.replaceAll(".", " ") ?? "")].some((name) =>
        moved.has(signatureOf(name)),
      );
      if (callsChanged) return [replacing(was, node.text)];
      if (grammar.functions.includes(node.type) && body && oldBody)
        return [replacing(was, node.text.slice(0, body.startIndex - node.startIndex) + oldBody.text)];
      return /type|struct|enum|record/.test(node.type) ? [replacing(was, node.text)] : [];
    });
  }

  /** A group that gained a name takes the place of the one that it shares names with, or else comes beside it. */
  function mergeGroup(group: Node, specs: Node[], old: Node, end: number): Splice[] {
    const namesOf = (nodes: Node[] = []) => nodes.map((spec) => fieldText(spec, "name"));
    const names = namesOf(specs);
    const was = old.namedChildren.find((node) =>
      namesOf(declarations.specsOf?.(node)).some((name) => names.includes(name)),
    );
    if (!was) return [insertAt(end, `\n${group.text}\n`)];
    const had = namesOf(declarations.specsOf?.(was));
    const [keyword] = group.text.split(/\W/, 1);
    const added = specs.filter((spec) => !had.includes(fieldText(spec, "name")));
    // A name with no value of its own counts on from its neighbours.
    if (added.some((spec) => spec.namedChildCount === 1))
      return had.every((name) => names.includes(name)) ? [replacing(was, group.text)] : [];
    return added.map((spec) => insertAt(end, `\n${keyword} ${spec.text}\n`));
  }

  return {
    compiles: true,
    declare: (file, before, after, { moved }) =>
      withTree(grammar, file, after, (fresh) => {
        if (before === "") return after.slice(0, fresh.startIndex) + emptied(fresh, moved);
        return withTree(grammar, file, before, (old) =>
          declarations.addImports(applySplices(before, merge(old, fresh, before.length, moved)), old, fresh),
        );
      }),
    fingerprints: (file, text) =>
      withTree(grammar, file, text, (root) => {
        const entries = functionsIn(root).flatMap((fn) => {
          const name = nameOfFunction(fn);
          const head = fn.text.slice(0, (fn.childForFieldName("body")?.startIndex ?? 0) - fn.startIndex);
          return [[name, printOf(fn)] as const, [head.replace(/\s+/g, ""), signatureOf(name)] as const];
        });
        return new Map(entries);
      }),
  };
}

/** Among the declarations that left their place, this stands for a signature that did. */
const signatureOf = (name: string): string => `signature of ${name}`;
