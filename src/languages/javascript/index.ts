import type { ProjectFiles } from "../../workspace/project-files.js";
import { type Grammar, guessNeutralValues, returnedBy } from "../grammar.js";
import type { Formatting, Language } from "../language.js";
import { textFrom } from "../symbols.js";
import { withDepthLimit } from "../syntax.js";
import { checkScript } from "./check-syntax.js";
import { declareScriptNames, fingerprintScript } from "./declare-empty.js";
import { javascriptImports } from "./imports.js";
import { isScript, scriptTitles } from "./parse.js";
import { javascriptDialect } from "./write-tests.js";

const functions = [
  "function_declaration",
  "generator_function_declaration",
  "function_expression",
  "arrow_function",
  "method_definition",
];
const neutral = { number: ["0"], text: ['""'], truth: ["true", "false"], list: ["[]"] };
/** As a string, it passes any type checker and needs no import. It rests for 2 ms, by a clock that tests do not fake. */
const leaveMark =
  "try{var t=process.uptime();if(!(globalThis[p]>t)){globalThis[p]=t+.002;process.getBuiltinModule('fs').mkdirSync(p,{recursive:true})}}catch{}";
/** Of any type, to a type checker. */
const globals = "Object(globalThis)";

const grammar: Grammar = {
  nameFor: (file) => (/\.[cm]?ts$/.test(file) ? "typescript" : file.endsWith(".tsx") ? "tsx" : "javascript"),
  functions,
  blocks: ["statement_block", "switch_case", "switch_default"],
  isStatement: (node) => /statement|lexical|variable_decl/.test(node.type) && !/^(?:["']use |super\()/.test(node.text),
  probe: (mark) => {
    const name = JSON.stringify(mark);
    // A page has no files, and may forbid `Function`. It logs each mark once, and Playwright's worker leaves it.
    const inPage = `${globals}[${name}] || (${globals}[${name}] = [${globals}.console.debug(${name})])`;
    return `${globals}.process ? Function("p", "${leaveMark}")(${name}) : ${inPage};`;
  },
  enclose: ({ type }, probe) =>
    type.endsWith("statement") ? [`{ ${probe} `, " }"] : [`(${probe.replace(/;$/, "")}, `, ")"],
  leave: (value) => `return ${value};`,
  neutralValues: (fn, wide) => guessNeutralValues(returnedBy({ functions }, fn), neutral, wide),
};

/** JavaScript and TypeScript are one, since models tag either as the other. */
export const javascript: Language = {
  name: "js",
  tags: ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "javascript", "typescript", "node"],
  lineComment: "//",
  testFiles: /(?:[.\-_]test|\.spec|\.e2e|^test(-.*)?)\.[cm]?[jt]sx?$/,
  manifests:
    /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|[jt]sconfig.*\.json|(vite|vitest|jest|babel|playwright)\.(config|setup)\.\w+|\.babelrc)$/,
  pins: [
    [
      /^package\.json$/,
      /"(?!version"|node"|npm")([^"\s]{1,214})":\s*"((?:[\^~<>=]{0,2}\d|file:|npm:|git)[^"]{0,200})"/g,
    ],
    [/^package-lock\.json$/, /"node_modules\/([^"]{1,500})":\s*\{\s*"version":\s*"([^"]{1,200})"/g],
    [/^pnpm-lock\.yaml$/, /^ {2}'?\/?(@?[\w./-]{1,214})@(\d[\w.+-]*)/gm],
    [/^yarn\.lock$/, /^"?(@?[\w./-]{1,214})@.*\r?\n {2}version:? (\S+)/gm],
  ],
  checkSyntax: withDepthLimit(checkScript),
  formatter,
  tests: {
    titlesAt: scriptTitles,
    inline: (text) => textFrom(text, /import\.meta\.vitest/).split(/^(?=[ \t]*(?:test|it)\b)/m),
    reachesOthers: (file) => /(^|\/)__mocks__\//.test(file),
  },
  imports: javascriptImports,
  grammar,
  caller: { program: "node", asset: "call-each.mjs" },
  oldCode: {
    declare: (file, ...rest) => (isScript(file) ? declareScriptNames(file, ...rest) : undefined),
    fingerprints: (file, text) => (isScript(file) ? fingerprintScript(file, text) : new Map()),
  },
  dialect: javascriptDialect,
};

const webFiles = /\.([cm]?[jt]sx?|jsonc?|mdx?|ya?ml|s?css|less|html|vue|svelte|graphql)$/;

async function formatter({ paths, read }: ProjectFiles, changed: string[]): Promise<Formatting | undefined> {
  const has = (pattern: RegExp) => paths.some((file) => pattern.test(file));
  const manifest = (await read("package.json")) ?? "";
  const isConfigured =
    has(/^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/) || /"prettier"\s*:\s*(\{|"(@\w|\.))/.test(manifest);
  const isUsed = /:\s*"(?:[^"\\\n]|\\.)*\bprettier\s/.test(
    /"scripts"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^"}])*/.exec(manifest)?.[0] ?? "",
  );
  const files = changed.filter((file) => webFiles.test(file));
  if (isConfigured || isUsed) return { command: "prettier --write --ignore-unknown", files };
  return has(/^biome\.jsonc?$/) ? { command: "biome format --write --no-errors-on-unmatched", files } : undefined;
}
