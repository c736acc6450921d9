import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import type { ParserOptions } from "oxc-parser";
import { faultAt, type Parser } from "../syntax.js";

/** A .js or .ts file may be a module or CommonJS, and plain JavaScript often holds JSX. */
function dialectsOf(file: string): ParserOptions[] {
  const lang: ParserOptions = /\.[cm]?js$/i.test(file) ? { lang: "jsx" } : {};
  const module: ParserOptions = { ...lang, sourceType: "module" };
  const commonjs: ParserOptions = { ...lang, sourceType: "commonjs" };
  if (/\.m[jt]s$/i.test(file)) return [module];
  return /\.cjs$/i.test(file) ? [commonjs] : [module, commonjs];
}

export const checkScript: Parser = async (file, text) => {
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

/** Each level of nesting takes a token, and the stack holds several times this many levels. */
const safeTokens = 1_500;

/** A quarter of the usual stack, so that what passes here has room to spare in this process. */
const trial = `
  const [parser, file, options] = process.argv.slice(1);
  const text = require("node:fs").readFileSync(0, "utf8");
  new (require("node:worker_threads").Worker)(
    "const { parser, file, text, options } = require('node:worker_threads').workerData;" +
      "import(require('node:url').pathToFileURL(parser)).then(({ parseSync }) => parseSync(file, text, options));",
    { eval: true, workerData: { parser, file, text, options: JSON.parse(options) }, resourceLimits: { stackSizeMb: 2 } },
  );`;

/** One reply is checked several times over. */
let last: { key: string; text: string; overflows: Promise<boolean> } | undefined;

/**
 * The parser is native code that recurses, and an overflow ends its process. Tags, arrows, signs and `if` all nest
 * without brackets, so nothing short of parsing can tell: a long text is tried in a process that can be spared.
 */
async function overflowsParser(file: string, text: string, options: ParserOptions): Promise<boolean> {
  const tokens = text.matchAll(/\w+|\S/g);
  for (let count = 0; count < safeTokens; count += 1) if (tokens.next().done) return false;
  const args = [createRequire(import.meta.url).resolve("oxc-parser"), file, JSON.stringify(options)];
  const key = args.join();
  if (last?.key !== key || last.text !== text) last = { key, text, overflows: dies(args, text) };
  return last.overflows;
}

function dies(args: string[], input: string): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { cwd: tmpdir(), timeout: 20_000, env: { ...process.env, NODE_OPTIONS: "" } };
    const child = execFile(process.execPath, ["-e", trial, ...args], options, (failure) => resolve(failure !== null));
    child.stdin?.on("error", () => {}).end(input);
  });
}
