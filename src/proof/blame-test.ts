import { isTestFile, languageOf } from "../languages/index.js";
import type { Change } from "../workspace/list-changes.js";
import type { Failure } from "./judgement.js";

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
  const parsed = new Map<string, string[] | undefined>();
  const sources = [...tree].filter((file) => !isTestFile(file));

  return ({ files: [file = "", ...others], output, test }) => {
    const text = texts.get(file);
    if (text === undefined || !isTestFile(file)) return false;
    const imports = languageOf(file)?.imports;
    if (!parsed.has(file)) parsed.set(file, imports ? imports.list(file, text)?.map(({ module }) => module) : []);
    const modules = parsed.get(file);
    if (!modules) return true;

    const lacking = missingExport.exec(output)?.slice(1).find(Boolean);
    if (lacking) return modules.includes(lacking) && !imports?.isOwn(lacking, sources);
    if (others.some((other) => !isTestFile(other))) return false;
    const missing = missingModule.exec(output)?.slice(1).find(Boolean);
    if (missing) return !deleted.some((change) => imports?.names(missing, change.file));
    if (/AssertionError/.test(output)) return false;
    return unboundName.test(output) || (test === undefined && badSyntax.test(output));
  };
}
