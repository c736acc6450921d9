import type { Change } from "../workspace/list-changes.js";
import { isTestFile } from "./is-test-file.js";
import type { Failure } from "./judgement.js";
import { listImports } from "./source/list-imports.js";
import { isScript, parseScript } from "./source/parse-script.js";

const missingModule = /Cannot find (?:module|package) '([^']+)'|No module named '([^']+)'|Directory import '([^']+)'/;
const missingExport = /module '([^']+)' (?:does not provide|is a CommonJS)|cannot import name '\w+' from '([^']+)'/;
const unboundName = /\b(?:ReferenceError|NameError)\b|\b\w+ is not defined|fixture '\w+' not found/;
const badSyntax = /\b(?:Syntax|Indentation|Tab)Error\b/;

/**
 * Tells whether a failure lies in a test file of the change, so that no repair of the code could mend it: a syntax
 * error, a name that it never imported, or an import of something that is not the project's code.
 */
export function testBlamer(changes: readonly Change[], tree: ReadonlySet<string>): (failure: Failure) => boolean {
  const texts = new Map(changes.map(({ file, after }) => [file, after]));
  const deleted = changes.filter(({ status }) => status === "deleted");
  // Hundreds of failures can share one file, so each is parsed once.
  const parsed = new Map<string, { parses: boolean; imports: string[] }>();

  return ({ files: [file = "", ...others], output, test }) => {
    const text = texts.get(file);
    if (text === undefined || !isTestFile(file)) return false;
    const source = parsed.get(file) ?? {
      parses: !isScript(file) || parseScript(file, text) !== undefined,
      imports: listImports(file, text).map(({ module }) => module),
    };
    parsed.set(file, source);
    if (!source.parses) return true;

    const lacking = missingExport.exec(output)?.slice(1).find(Boolean);
    if (lacking) return source.imports.includes(lacking) && !isProjectModule(lacking, file, tree);
    if (others.some((other) => !isTestFile(other))) return false;
    const missing = missingModule.exec(output)?.slice(1).find(Boolean);
    if (missing) return !deleted.some((change) => namesModule(missing, change.file));
    if (/AssertionError/.test(output)) return false;
    return unboundName.test(output) || (test === undefined && badSyntax.test(output));
  };
}

function isProjectModule(module: string, importer: string, tree: ReadonlySet<string>): boolean {
  if (!importer.endsWith(".py")) return /^[.#]/.test(module);
  return [...tree].some((file) => !isTestFile(file) && namesModule(module, file));
}

function namesModule(module: string, file: string): boolean {
  const stemOf = (path: string) => path.replace(/(\/__init__)?\.(py|[cm]?[jt]sx?)$/, "");
  const wanted = file.endsWith(".py") ? module.replaceAll(".", "/") : stemOf(module).replace(/^(\.\.?\/)+/, "");
  return `/${stemOf(file)}`.endsWith(`/${wanted}`);
}
