import { outlinePython } from "../source/outline-python.js";
import { type Emptiness, fingerprint, type Insertion, insertAll } from "./emptiness.js";
import { emptyPythonName, inertPython } from "./empty-python-name.js";
import { listPythonNames, type PythonName } from "./list-python-names.js";

/** The old text of a Python file, plus every name that the new text adds, declared but empty. */
export function declarePythonNames(before: string, after: string, emptiness: Emptiness): string {
  const oldNames = byName(listPythonNames(outlinePython(before)));
  const names = listPythonNames(outlinePython(after));
  const insertions = names.flatMap((entry) => addMembers(oldNames.get(entry.name), before, entry, emptiness));
  const lines = names.flatMap((entry) => {
    const was = oldNames.get(entry.name);
    if (entry.name === "__all__" && entry.kind === "value" && was?.block.head !== entry.block.head) {
      return `__all__ = [*globals().get("__all__", []), *(${entry.value})]`;
    }
    if (was) return [];
    const isMoved = entry.block.indent === "" && emptiness.moved.has(fingerprintOf(entry, after));
    return isMoved ? after.slice(entry.block.start, entry.block.end) : emptyPythonName(entry, emptiness);
  });
  if (lines.length === 0 && insertions.length === 0) return before;
  // Moved code may have been written for annotations that are never evaluated.
  const future = before === "" ? ["from __future__ import annotations"] : [];
  return `${[...future, insertAll(before, insertions), inertPython, ...lines].join("\n")}\n`;
}

/** The fingerprint of each top-level declaration, by name. */
export function fingerprintPython(text: string): Map<string, string> {
  const declared = listPythonNames(outlinePython(text)).filter(({ kind }) => kind !== "import");
  return new Map(declared.map((entry) => [entry.name, fingerprintOf(entry, text)]));
}

function fingerprintOf({ name, block }: PythonName, text: string): string {
  return fingerprint(name, text.slice(block.start, block.end));
}

function byName(names: readonly PythonName[]): Map<string, PythonName> {
  return new Map(names.map((entry) => [entry.name, entry]));
}

/** What a class that both versions have gains. */
function addMembers(was: PythonName | undefined, before: string, now: PythonName, emptiness: Emptiness): Insertion[] {
  if (was?.kind !== "class" || now.kind !== "class") return [];
  const { block } = was;
  const had = byName(listPythonNames(block.body));
  // An attribute that the old class assigned is not new, and an empty property would hide it.
  const assigned = new Set(before.slice(block.start, block.end).match(/(?<=\bself\.)\w+(?=\s*[:=])/g));
  const members = listPythonNames(now.block.body);
  const inherits = was.bases !== "";
  const lines = members
    .filter(({ name }) => !had.has(name) && !assigned.has(name))
    .filter(({ name }) => !(name === "__init__" && (inherits || block.decorators.length > 0)))
    .flatMap((member) => emptyPythonName(member, emptiness, { inherits }));
  const indent = block.body[0]?.indent ?? `${block.indent}    `;
  const text = lines.map((line) => `\n${indent}${line}`).join("");
  const nested = members.flatMap((member) => addMembers(had.get(member.name), before, member, emptiness));
  if (lines.length === 0) return nested;
  if (block.body.length > 0) return [...nested, { at: block.end, text }];
  // `class Empty: pass` has no block to add to, so its one statement moves to a line of its own.
  const colon = before.indexOf(":", before.indexOf(`${was.name}`, block.start));
  const statement = colon + 1 + (/^[ \t]*/.exec(before.slice(colon + 1, block.end))?.[0].length ?? 0);
  return [{ at: statement, text: `${text}\n${indent}` }];
}
