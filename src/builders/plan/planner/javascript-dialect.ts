import { posix } from "node:path";
import { readBytes } from "../../../workspace/read-text.js";
import type { Dialect } from "./dialect.js";
import { folderLike, folderNamedBy, nearestTest } from "./nearest-test.js";
import type { Planning } from "./planning.js";

const sources = /\.[cm]?[jt]sx?$/;
const tests = /[._-](?:test|spec)\.[cm]?[jt]sx?$/;

export const javascriptDialect: Dialect = {
  language: "js",
  sources,
  tests,

  testFile(planning, source, stem) {
    const pattern = nearestTest(planning, source, tests);
    if (pattern) return posix.join(folderLike(pattern, source), `${stem}${tests.exec(pattern.path)?.[0]}`);
    return `${folderNamedBy(`${planning.testCommand} ${testScript(planning)}`) ?? "test"}/${stem}.test${posix.extname(source)}`;
  },

  naturalName: (phrase) => phrase.replaceAll('"', "'").replaceAll("\\", ""),

  isExported: ({ text, symbols }, name) =>
    symbols.some(
      (symbol) => symbol.name === name && /^(?:export (?!default)|(?:module\.)?exports\.)/.test(symbol.declaration),
    ) ||
    (text.match(/^(?:export|module\.exports =) \{[^}]*\}/gm) ?? []).some((list) =>
      list.split(/[{},]/).some((entry) => entry.trim() === name),
    ),

  idName: (ids, words) => [ids.join("/"), ...words].join(" "),

  importLine(planning, from, source, names) {
    const relative = posix.relative(posix.dirname(from), source).replace(/^(?!\.\.\/)/, "./");
    const specifier = JSON.stringify(
      /\.[cm]?tsx?$/.test(source) ? spellTypeScript(planning, source, relative) : relative,
    );
    const list = `{ ${names.join(", ")} }`;
    return isModule(planning, from) ? `import ${list} from ${specifier};` : `const ${list} = require(${specifier});`;
  },

  skeleton(planning, file, imports, planned) {
    const load = (binding: string, name: string): string =>
      isModule(planning, file) ? `import ${binding} from "${name}";` : `const ${binding} = require("${name}");`;
    const runner = runnerOf(planning, file);
    if (runner === undefined) return undefined;
    const strict = load("assert", "node:assert/strict");
    const head = {
      node: [strict, load("test", "node:test")],
      vitest: [load("{ expect, test }", "vitest")],
      jest: [],
      mocha: [strict],
    }[runner];
    const bodies = planned.map(
      ({ name, checks }) =>
        `${runner === "mocha" ? "it" : "test"}(${JSON.stringify(name)}, () => {\n  // ${checks}\n});`,
    );
    return {
      text: [[...head, ...imports].join("\n"), ...bodies].join("\n\n"),
      assertion:
        runner === "node" || runner === "mocha"
          ? "assert.deepEqual(actual, expected);"
          : "expect(actual).toEqual(expected);",
    };
  },

  exportRule: (planning, source, names) =>
    isModule(planning, source)
      ? `Declare ${names.join(", ")} with \`export\` in front, as in \`export function ${names[0]}\`.`
      : `End the file with \`module.exports = { ${names.join(", ")} };\`.`,
};

function runnerOf(planning: Planning, file: string): "node" | "vitest" | "jest" | "mocha" | undefined {
  const pattern = nearestTest(planning, file, tests)?.text ?? "";
  if (/["']node:test["']/.test(pattern)) return "node";
  const told = `${planning.runner} ${planning.testCommand} ${testScript(planning)}`;
  const named = (["vitest", "jest", "mocha"] as const).find((runner) => told.includes(runner));
  return named ?? (pattern === "" ? "node" : undefined);
}

function manifestOf({ folder, files }: Planning, file: string): string {
  for (let at = posix.dirname(file); ; at = posix.dirname(at)) {
    const manifest = posix.join(at, "package.json");
    if (files.has(manifest)) return readBytes(folder, manifest)?.toString() ?? "";
    if (at === posix.dirname(at)) return "";
  }
}

function testScript(planning: Planning): string {
  return /"test"\s*:\s*"(.*)"/.exec(manifestOf(planning, "package.json"))?.[1] ?? "";
}

function isModule(planning: Planning, file: string): boolean {
  if (file.endsWith(".cjs")) return false;
  if (!file.endsWith(".js") || /"type"\s*:\s*"module"/.test(manifestOf(planning, file))) return true;
  const pattern = planning.files.get(file) ?? nearestTest(planning, file, /\.js$/);
  return /^(?:import|export) /m.test(pattern?.text ?? "");
}

/** Projects import `x.ts` as `x.js`, `x.ts` or `x`. An existing test shows which. */
function spellTypeScript(planning: Planning, source: string, relative: string): string {
  const seen = /from ["'](\.[^"'\n]*)["']/.exec(nearestTest(planning, source, /\.[cm]?tsx?$/)?.text ?? "")?.[1];
  if (seen === undefined ? runnerOf(planning, source) === "node" : /\.[cm]?tsx?$/.test(seen)) return relative;
  return seen === undefined || /\.[cm]?js$/.test(seen)
    ? relative.replace(/tsx?$/, "js")
    : relative.replace(sources, "");
}
