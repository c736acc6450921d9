import { posix } from "node:path";
import { readAsset } from "../../workspace/package-file.js";
import type { Import, Imports } from "../language.js";
import { namesInClause } from "../symbols.js";
import type { PythonBlock } from "./outline.js";
import { outlinePython } from "./outline.js";

export const pythonImports: Imports = {
  list: (_file, text) => outlinePython(text).flatMap(importsOfBlock),
  statements: (_file, text, renamed) =>
    outlinePython(text)
      .filter((block) => importsOfBlock(block).length === 0)
      .map(({ start, end }) => text.slice(start, end))
      .map((one) => ({ text: one, shape: shapeOfPython(one, renamed) })),
  find: (text) =>
    [...text.matchAll(importPattern)].map(([, from, bracketed, listed, whole]) => ({
      module: from ?? whole ?? "",
      names: namesInClause(bracketed ?? listed),
    })),
  places: pythonPlaces,
  pathOf(from, module) {
    const dots = module.search(/[^.]|$/);
    const root = dots === 0 ? "" : posix.join(posix.dirname(from), "../".repeat(dots - 1));
    return `${posix.join(root, module.slice(dots).replaceAll(".", "/") || "__init__")}.py`;
  },
  isOwn(module, sources) {
    const [first = ""] = module.split(".");
    return first === "" || sources.some((source) => source.replace(/\.py$/, "").split("/").includes(first));
  },
  names: (module, file) => `/${file.replace(/(\/__init__)?\.py$/, "")}`.endsWith(`/${module.replaceAll(".", "/")}`),
  stemsIn: (lines) => lines.filter((line) => !/["']/.test(line)).flatMap((line) => line.match(/\w+/g) ?? []),
  packageOf: (module) => /^\w+/.exec(module)?.[0] ?? module,
  isBuiltIn: (name) => readAsset("python-standard-modules.txt").split(/\s+/).includes(name),
  isDeclared: (name, manifest) => manifest.toLowerCase().replaceAll("-", "_").split(/\W+/).includes(name.toLowerCase()),
  submodule: (module, name) => `${module.replace(/(?<!\.)$/, ".")}${name}`,
};

/** An absolute import may start from any folder above the importing file, or from a `src` or `lib` in one. */
function pythonPlaces(from: string, module: string): string[] {
  const name = module.replace(/^\.+/, "");
  const dots = module.length - name.length;
  const above = from.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
  const roots =
    dots > 0
      ? [posix.join(posix.dirname(from), "../".repeat(dots - 1))]
      : above.flatMap((folder) => [folder, posix.join(folder, "src"), posix.join(folder, "lib")]);
  return roots.flatMap((root) => {
    const target = posix.join(root, name.replaceAll(".", "/"));
    return [`${target}.py`, posix.join(target, "__init__.py")];
  });
}

const pythonToken =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|\n[ \t]*|\p{ID_Continue}+|\S/gu;

/** A statement without what a formatter changes. Indentation counts outside brackets. */
function shapeOfPython(text: string, renamed: ReadonlySet<string>): string {
  const tokens: string[] = [];
  let depth = 0;
  for (const [token] of text.replaceAll("\r", "").matchAll(pythonToken)) {
    const isBreak = token.startsWith("\n");
    if (token.startsWith("#") || (isBreak && depth > 0)) continue;
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    if (isBreak && tokens.at(-1)?.startsWith("\n")) tokens.pop();
    tokens.push(renamed.has(token) ? "\0" : token.replace(/^'|'$/g, '"'));
  }
  return tokens.join(" ").trimEnd();
}

export function importsOfBlock({ head }: PythonBlock): Import[] {
  const [, from, names] = /^(?:from ([\w.]+) )?import\b(.+)$/.exec(head.replace(/\s+/g, " ")) ?? [];
  const clauses = names?.replace(/[()]/g, "").split(",") ?? [];
  return clauses.flatMap((clause) => {
    const [name, alias] = clause.trim().split(" as ");
    if (!name) return [];
    const statement = `${from ? `from ${from} ` : ""}import ${clause.trim()}`;
    return { module: from ?? name, local: alias ?? name, statement };
  });
}

const importPattern =
  /(?<![\w$])from ([\w.]{1,200}) import (?:\(([^()]{0,2000})\)|(\*|\w{1,80}(?: as \w{1,80})?(?:, ?\w{1,80}(?: as \w{1,80})?\b(?! \w)){0,40}))|(?:^[ \t]{0,40}|`)import ([\w.]{1,200})(?: as \w{1,80})?(?=\r?$|`)/gm;
