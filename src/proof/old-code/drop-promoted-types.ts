import { parseScript, type Script, type Statement } from "../source/parse-script.js";

/**
 * The old text without the types that the change turns into values, such as an interface that becomes a class.
 * At run time those names are new.
 */
export function dropPromotedTypes(file: string, before: string, now: Script): string {
  const old = parseScript(file, before);
  if (!old) return before;
  const oldValues = valuesOf(old);
  const promoted = new Set([...valuesOf(now)].filter((name) => !oldValues.has(name)));
  const pieces = old.statements.map((statement, index) => {
    const gap = before.slice(old.statements[index - 1]?.end ?? 0, statement.start);
    return gap + without(statement, promoted, old);
  });
  return pieces.join("") + before.slice(old.statements.at(-1)?.end ?? 0);
}

const declarationOf = (statement: Statement) =>
  statement.type === "ExportNamedDeclaration" || statement.type === "ExportDefaultDeclaration"
    ? statement.declaration
    : statement;

/** The names of classes and enums, and of all that is passed on from another file as more than a type. */
function valuesOf({ statements, textOf }: Script): Set<string> {
  const names = statements.flatMap((statement) => {
    const declared = declarationOf(statement);
    if (declared?.type === "ClassDeclaration" || declared?.type === "TSEnumDeclaration") return declared.id?.name ?? [];
    if (statement.type !== "ExportNamedDeclaration" || !statement.source || statement.exportKind === "type") return [];
    return statement.specifiers
      .filter(({ exportKind }) => exportKind !== "type")
      .map(({ exported }) => textOf(exported));
  });
  return new Set(names);
}

function without(statement: Statement, promoted: ReadonlySet<string>, { textOf }: Script): string {
  const declared = declarationOf(statement);
  if (declared?.type === "TSInterfaceDeclaration" || declared?.type === "TSTypeAliasDeclaration") {
    return promoted.has(declared.id.name) ? ";" : textOf(statement);
  }
  if (statement.type !== "ExportNamedDeclaration") return textOf(statement);
  const { specifiers, exportKind, source } = statement;
  const kept = specifiers.filter(
    (one) => !([exportKind, one.exportKind].includes("type") && promoted.has(textOf(one.exported))),
  );
  if (kept.length === specifiers.length) return textOf(statement);
  const from = source ? ` from ${textOf(source)}` : "";
  return `export ${exportKind === "type" ? "type " : ""}{ ${kept.map(textOf).join(", ")} }${from};`;
}
