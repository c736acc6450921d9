import { type Node, parseTree } from "jsonc-parser";
import type { Path, Place } from "../reading.js";

export interface Locator {
  atOffset(offset: number): Place;
  atPath(path: Path): Place;
}

/** Builds each index on first use, so that a clean file costs nothing and one with many faults is read once. */
export function createLocator(text: string, file: string): Locator {
  let lineStarts: number[] | undefined;
  let root: Node | undefined;
  const properties = new Map<Node, Map<unknown, Node>>();

  function atOffset(offset: number): Place {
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

  function atPath(path: Path): Place {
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
