import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Import, Imports } from "../language.js";
import { namesInClause } from "../symbols.js";
import type { Script, Statement } from "./parse.js";
import { isScript, parseScript } from "./parse.js";

const withoutEnding = (file: string): string => file.replace(/\.[cm]?[jt]sx?$/, "");

export const javascriptImports: Imports = {
  list(file, text) {
    if (!isScript(file)) return [];
    const script = parseScript(file, text);
    return script?.statements.flatMap((statement) => scriptImports(script, statement));
  },
  statements(file, text, renamed) {
    const script = parseScript(file, text);
    if (!script) return [{ text, shape: text }];
    return script.statements
      .filter((one) => scriptImports(script, one).length === 0)
      .map((one) => ({ text: script.textOf(one), shape: shapeOfScript(one, renamed) }));
  },
  find: (text) =>
    [...text.matchAll(importStatement)].map(([, names, module, requiredNames, required]) => ({
      module: module ?? required ?? "",
      names: namesInClause(names ?? requiredNames),
    })),
  places: scriptPlaces,
  pathOf: (from, module) => (module.startsWith(".") ? posix.join(posix.dirname(from), module) : undefined),
  isOwn: (module) => /^(?:[.#]|[@~]\/)/.test(module),
  names: (module, file) => `/${withoutEnding(file)}`.endsWith(`/${withoutEnding(module).replace(/^(\.\.?\/)+/, "")}`),
  stemsIn: (lines) =>
    lines.flatMap((line) => line.match(/(?<=["'])\.[^"']*/g) ?? []).map((one) => withoutEnding(posix.basename(one))),
  packageOf: (module) => /^(?:@[^/]*\/)?[^/]+/.exec(module)?.[0] ?? module,
  isBuiltIn: isBuiltin,
  isDeclared: (name, manifest) => manifest.includes(`"${name}"`),
};

const endings = ["", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts"];

function scriptPlaces(from: string, module: string): string[] {
  if (!module.startsWith(".")) return [];
  const target = posix.join(posix.dirname(from), module);
  const stems = [target, posix.join(target, "index")];
  const typed = target.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
  return [target, typed, `${typed}x`, ...stems.flatMap((stem) => endings.map((ending) => stem + ending))];
}

/** A statement without what a formatter changes. The `renamed` names all read alike. */
function shapeOfScript(statement: Statement, renamed: ReadonlySet<string>): string {
  return JSON.stringify(statement, (key, value: unknown) => {
    if (key === "start" || key === "end" || key === "raw") return undefined;
    if (typeof value === "bigint") return `${value}n`;
    return key === "name" && typeof value === "string" && renamed.has(value) ? "\0" : value;
  });
}

export function scriptImports({ textOf }: Script, statement: Statement): Import[] {
  if (statement.type === "ImportDeclaration") {
    const module = statement.source.value;
    if (statement.specifiers.length === 0) return [{ module, local: "", statement: textOf(statement) }];
    const keyword = statement.importKind === "type" ? "import type" : "import";
    const source = textOf({ start: statement.source.start, end: statement.end });
    return statement.specifiers.map((specifier) => {
      const clause = specifier.type === "ImportSpecifier" ? `{ ${textOf(specifier)} }` : textOf(specifier);
      return { module, local: specifier.local.name, statement: `${keyword} ${clause} from ${source}` };
    });
  }
  if (statement.type !== "VariableDeclaration") return [];
  return statement.declarations.flatMap(({ id, init }) => {
    const module = init && /^require\(\s*["']([^"']+)["']\s*\)[\w$.]*$/.exec(textOf(init))?.[1];
    if (!module) return [];
    const bind = (local: string, pattern: string) => ({
      module,
      local,
      statement: `const ${pattern} = ${textOf(init)};`,
    });
    if (id.type === "Identifier") return bind(id.name, id.name);
    if (id.type !== "ObjectPattern") return [];
    return id.properties.flatMap((property) =>
      property.value?.type === "Identifier" ? bind(property.value.name, `{ ${textOf(property)} }`) : [],
    );
  });
}

const importStatement =
  /\b(?:import|export)\s(?:type )?(?:[\w$]{1,80},? ?|\* (?:as [\w$]{1,80} )?)?(?:\{([^{}]{0,2000})\})? ?from ["']([^"'\s]{1,200})["']|(?:\{([^{}]{0,500})\} = )?\b(?:require\(|import[ (])["']([^"'\s]{1,200})["']/g;
