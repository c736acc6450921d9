import { posix } from "node:path";
import { readBytes } from "../../workspace/read-text.js";
import type { MappedProject } from "../test-writing.js";
import { type Dialect, folderLike, folderNamedBy, lineFor, nearestTest } from "../test-writing.js";

const builtInRunner = "node:test";
const sources = /\.[cm]?[jt]sx?$/;
const tests = /[._-](?:test|spec)\.[cm]?[jt]sx?$/;

export const javascriptDialect: Dialect = {
  language: "js",
  tests,

  testFile(project, source, stem) {
    const pattern = nearestTest(project, source, tests);
    if (pattern) return posix.join(folderLike(pattern, source), `${stem}${tests.exec(pattern.path)?.[0]}`);
    return `${folderNamedBy(`${project.testCommand} ${testScript(project)}`) ?? "test"}/${stem}.test${posix.extname(source)}`;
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

  importLine(project, from, source, names) {
    const relative = posix.relative(posix.dirname(from), source).replace(/^(?!\.\.\/)/, "./");
    const specifier = JSON.stringify(
      /\.[cm]?tsx?$/.test(source) ? spellTypeScript(project, source, relative) : relative,
    );
    if (isOldStyle(project, from))
      return names.map((name) => `var ${name} = require(${specifier}).${name};`).join("\n");
    const list = `{ ${names.join(", ")} }`;
    return isModule(project, from) ? `import ${list} from ${specifier};` : `const ${list} = require(${specifier});`;
  },

  skeleton(project, file, imports, planned) {
    const isOld = isOldStyle(project, file);
    const load = (binding: string, name: string): string =>
      isModule(project, file)
        ? `import ${binding} from "${name}";`
        : `${isOld ? "var" : "const"} ${binding} = require("${name}");`;
    const style = project.styles.get(runnerOf(project, file) ?? "");
    if (style === undefined) return undefined;
    const head = style.imports.map(([binding, module]) => load(binding, module));
    const opening = (name: string): string =>
      style.opening(JSON.stringify(name)).replace(/(\(\w*\)) => \{$/, isOld ? "function $1 {" : "$&");
    const bodies = planned.map((test) => `${opening(test.name)}\n  ${lineFor(test, style.assertion, "//")}\n});`);
    return { text: [[...head, ...imports].join("\n"), ...bodies].join("\n\n"), assertion: style.assertion };
  },

  exportRule: (project, source, names) =>
    isModule(project, source)
      ? `Declare ${names.join(", ")} with \`export\` in front, as in \`export function ${names[0]}\`.`
      : `End the file with \`module.exports = { ${names.join(", ")} };\`.`,
};

function runnerOf(project: MappedProject, file: string): string | undefined {
  const pattern = nearestTest(project, file, tests)?.text ?? "";
  if (/["']node:test["']/.test(pattern)) return builtInRunner;
  const told = `${project.runner} ${project.testCommand} ${testScript(project)}`;
  const named = [...project.styles.keys()].find(
    (runner) => runner !== builtInRunner && told.split(/\W+|_/).includes(runner),
  );
  return named ?? (pattern === "" ? builtInRunner : undefined);
}

function manifestOf({ folder, files }: MappedProject, file: string): string {
  for (let at = posix.dirname(file); ; at = posix.dirname(at)) {
    const manifest = posix.join(at, "package.json");
    if (files.has(manifest)) return readBytes(folder, manifest)?.toString() ?? "";
    if (at === posix.dirname(at)) return "";
  }
}

function testScript(project: MappedProject): string {
  return /"test"\s*:\s*"(.*)"/.exec(manifestOf(project, "package.json"))?.[1] ?? "";
}

function isModule(project: MappedProject, file: string): boolean {
  if (file.endsWith(".cjs")) return false;
  if (!file.endsWith(".js") || /"type"\s*:\s*"module"/.test(manifestOf(project, file))) return true;
  const pattern = project.files.get(file) ?? nearestTest(project, file, /\.js$/);
  return /^(?:import|export) /m.test(pattern?.text ?? "");
}

/** A project whose tests keep to ES5 has a linter that knows nothing newer. */
function isOldStyle(project: MappedProject, file: string): boolean {
  const pattern = nearestTest(project, file, /\.js$/)?.text ?? "";
  return !isModule(project, file) && /^var /m.test(pattern) && !/^\s*(?:const|let) |=>/m.test(pattern);
}

/** Projects import `x.ts` as `x.js`, `x.ts` or `x`. An existing test shows which. */
function spellTypeScript(project: MappedProject, source: string, relative: string): string {
  const seen = /from ["'](\.[^"'\n]*)["']/.exec(nearestTest(project, source, /\.[cm]?tsx?$/)?.text ?? "")?.[1];
  if (seen === undefined ? runnerOf(project, source) === builtInRunner : /\.[cm]?tsx?$/.test(seen)) return relative;
  return seen === undefined || /\.[cm]?js$/.test(seen)
    ? relative.replace(/tsx?$/, "js")
    : relative.replace(sources, "");
}
