import { pythonImports } from "../source/list-imports.js";
import type { Block } from "../source/outline-python.js";

/** Something that a module or a class declares. */
export type PythonName = { name: string; block: Block } & (
  | { kind: "import"; statement: string }
  | { kind: "function" }
  | { kind: "class"; bases: string }
  | { kind: "value"; value: string; annotated: boolean }
);

const definition = /^(?:async\s+)?(def|class)\s+(\p{ID_Continue}+)/u;
const assignment = /^(\p{ID_Continue}+(?:\s*,\s*\p{ID_Continue}+)*)\s*(:[^=]+)?(?:=(?!=)(.*))?$/su;

/** The names of one scope, those under `if` and `try` included. */
export function listPythonNames(blocks: readonly Block[]): PythonName[] {
  return blocks.flatMap((block): PythonName[] => {
    const { head } = block;
    if (/^(if|elif|else|try|except|finally|with)\b/.test(head)) {
      return /__main__|TYPE_CHECKING/.test(head) ? [] : listPythonNames(block.body);
    }
    const [, keyword, name] = definition.exec(head) ?? [];
    if (name && keyword === "def") return [{ kind: "function", name, block }];
    if (name) return [{ kind: "class", name, block, bases: /^[^(:]+\((.*)\)\s*:/s.exec(head)?.[1] ?? "" }];
    const [, targets, annotation, value] = assignment.exec(head) ?? [];
    if (targets && (annotation || value)) {
      const names = targets.split(",").map((target) => target.trim());
      const own = names.length === 1 ? (value?.trim() ?? "None") : "";
      return names.map((name) => ({ kind: "value", name, block, value: own, annotated: annotation !== undefined }));
    }
    return pythonImports(block)
      .filter(({ module }) => module !== "__future__")
      .map(({ local, statement }) => ({ kind: "import", name: local === "*" ? statement : local, block, statement }));
  });
}
