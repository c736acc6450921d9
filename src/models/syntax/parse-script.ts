import type { ParserOptions } from "oxc-parser";
import { overflowsParser } from "./overflows-parser.js";
import { faultAt, type Parser } from "./syntax.js";

/** A .js or .ts file may be a module or CommonJS, and plain JavaScript often holds JSX. */
function dialectsOf(file: string): ParserOptions[] {
  const lang: ParserOptions = /\.[cm]?js$/i.test(file) ? { lang: "jsx" } : {};
  const module: ParserOptions = { ...lang, sourceType: "module" };
  const commonjs: ParserOptions = { ...lang, sourceType: "commonjs" };
  if (/\.m[jt]s$/i.test(file)) return [module];
  return /\.cjs$/i.test(file) ? [commonjs] : [module, commonjs];
}

export const parseScript: Parser = async (file, text) => {
  const { parseSync } = await import("oxc-parser");
  let first: Awaited<ReturnType<Parser>> | undefined;
  for (const dialect of dialectsOf(file)) {
    const options = { ...dialect, showSemanticErrors: true };
    if (await overflowsParser(file.toLowerCase(), text, options))
      return { ...faultAt(text, 0, "the code is nested too deeply to parse"), tooDeep: true };
    const { errors, module } = parseSync(file.toLowerCase(), text, options);
    const error = errors.find(({ severity }) => severity === "Error");
    if (error === undefined) return "valid";
    first ??= faultAt(text, Math.max(0, ...error.labels.map(({ start }) => start)), error.message);
    if (module.staticImports.length + module.staticExports.length > 0) break;
  }
  return first ?? "unknown";
};
