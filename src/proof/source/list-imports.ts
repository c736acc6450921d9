import { type Block, outlinePython } from "./outline-python.js";
import { isScript, parseScript, type Script, type Statement } from "./parse-script.js";

/** One name that a file takes from a module. */
export interface Import {
  module: string;
  /** The name that it is bound to: `*` for Python's star, and empty when a module is only run. */
  local: string;
  /** A statement that imports this name alone. */
  statement: string;
}

/** The top-level imports of a JavaScript, TypeScript or Python file. */
export function listImports(file: string, text: string): Import[] {
  if (file.endsWith(".py")) return outlinePython(text).flatMap(pythonImports);
  const script = isScript(file) ? parseScript(file, text) : undefined;
  return script?.statements.flatMap((statement) => scriptImports(script, statement)) ?? [];
}

export function pythonImports({ head }: Block): Import[] {
  const [, from, names] = /^(?:from ([\w.]+) )?import\b(.+)$/.exec(head.replace(/\s+/g, " ")) ?? [];
  const clauses = names?.replace(/[()]/g, "").split(",") ?? [];
  return clauses.flatMap((clause) => {
    const [name, alias] = clause.trim().split(" as ");
    if (!name) return [];
    const statement = `${from ? `from ${from} ` : ""}import ${clause.trim()}`;
    return { module: from ?? name, local: alias ?? name, statement };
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
