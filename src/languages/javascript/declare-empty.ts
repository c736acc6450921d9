import type { ClassElement, Node, ObjectPropertyKind } from "oxc-parser";
import { type Emptiness, fingerprint, type Insertion, insertAll } from "../emptiness.js";
import {
  type Emptying,
  emptyClass,
  emptyFunction,
  emptyMember,
  emptyProperty,
  emptyScriptValue,
  inertScript,
  propertyName,
  unwrap,
} from "./empty-value.js";
import { listScriptNames, type ScriptName } from "./list-names.js";
import { parseScript, type Script, type Statement } from "./parse.js";

const noScript: Script = { text: "", statements: [], textOf: () => "" };

/** The old text of a JavaScript or TypeScript file, plus every name that the new text adds, declared but empty. */
export function declareScriptNames(file: string, before: string, after: string, emptiness: Emptiness): string {
  const from = { ...(parseScript(file, after) ?? noScript), ...emptiness };
  const old = parseScript(file, dropPromotedTypes(file, before, from)) ?? noScript;
  const oldNames = new Map(listScriptNames(old).map((entry) => [entry.name, entry]));
  const names = [...new Map(listScriptNames(from).map((entry) => [entry.name, entry])).values()];
  const hadExports = [...oldNames.keys()].some((name) => name.startsWith("module.exports"));
  const added = names.filter(({ name }) => !oldNames.has(name) && !(name === "module.exports" && hadExports));

  const insertions = names.flatMap((entry) => {
    const was = oldNames.get(entry.name);
    return was && "value" in was && "value" in entry ? addMembers(was.value, old, entry.value, from) : [];
  });
  const declarations = added.filter(({ kind }) => kind !== "import").map((entry) => declare(entry, from));
  const generated = [...declarations, ...insertions.map(({ text }) => text)].join("\n");
  if (generated === "") return old.text;

  const used = new Set(generated.match(/[\p{ID_Continue}$]+/gu));
  const imports = added.filter(({ kind, name }) => kind === "import" && used.has(name));
  const parts = [
    insertAll(old.text, insertions),
    ";",
    ...imports.map((entry) => declare(entry, from)),
    ...declarations,
  ];
  const text = `${[...parts, ...(used.has("__inert") ? [inertScript] : [])].join("\n")}\n`;
  // Empty declarations do not keep their types, and a build must not stop at that.
  return /\.[cm]?tsx?$/.test(file) ? text.replace(/^\uFEFF?(#!.*\n)?/, "$1// @ts-nocheck\n") : text;
}

/** The fingerprint of each top-level declaration, by name. */
export function fingerprintScript(file: string, text: string): Map<string, string> {
  const script = parseScript(file, text) ?? noScript;
  return new Map(
    listScriptNames(script).flatMap((entry) =>
      "value" in entry && entry.value ? [[entry.name, fingerprint(entry.name, script.textOf(entry.value))]] : [],
    ),
  );
}

function declare(entry: ScriptName, from: Emptying): string {
  if (!("value" in entry)) return entry.statement;
  const { name, value } = entry;
  if (value === null) return `let ${name};`;
  const moved = from.moved.has(fingerprint(name, from.textOf(value))) ? from.textOf(value) : undefined;
  if (entry.kind === "binding" && entry.keyword === "") return moved ?? emptyDeclaration(name, value, from);
  const expression = moved ?? emptyScriptValue(value, from);
  if (entry.kind === "binding") return `${entry.keyword === "const" ? "const" : "var"} ${name} = ${expression};`;
  if (entry.kind === "default") return `export default ${expression};`;
  // The old code may set the same property in a way that cannot be read from its text.
  return name === "module.exports" ? `${name} = ${expression};` : `${name} = ${name} ?? (${expression});`;
}

function emptyDeclaration(name: string, node: Node, from: Emptying): string {
  if (node.type === "FunctionDeclaration") return emptyFunction(node, name, from);
  if (node.type === "ClassDeclaration") return emptyClass(node, from);
  const members = node.type === "TSEnumDeclaration" ? node.body.members : [];
  return `enum ${name} { ${members.map(({ id }) => `${from.textOf(id)} = "(empty)"`).join(", ")} }`;
}

/** What a class, an object or an enum that both versions have gains. */
function addMembers(oldValue: Node | null, old: Script, newValue: Node | null, from: Emptying): Insertion[] {
  const was = oldValue && unwrap(oldValue, old);
  const now = newValue && unwrap(newValue, from);
  if (isClass(was) && isClass(now)) {
    // A field that the old constructor assigned is not new, and emptying it would hide the old value.
    const assigned = new Set(old.textOf(was).match(/(?<=\bthis\.)[\w$]+(?=\s*=)/g));
    const had = new Set(was.body.body.map((member) => identify(member, old)));
    const added = now.body.body.filter(
      (one) => !had.has(identify(one, from)) && !assigned.has(propertyName(one, from) ?? ""),
    );
    return added.map((member) => ({ at: was.body.start + 1, text: emptyMember(member, was, from) }));
  }
  if (was?.type === "TSEnumDeclaration" && now?.type === "TSEnumDeclaration") {
    const had = new Set(was.body.members.map(({ id }) => old.textOf(id)));
    const at = was.body.members.at(-1)?.end;
    const added = now.body.members.map(({ id }) => from.textOf(id)).filter((name) => !had.has(name));
    return at === undefined ? [] : added.map((name) => ({ at, text: `, ${name} = "(empty)"` }));
  }
  if (was?.type !== "ObjectExpression" || now?.type !== "ObjectExpression") return [];
  const had = new Map(was.properties.map((property) => [identify(property, old), property]));
  return now.properties.flatMap((property) => {
    const twin = had.get(identify(property, from));
    if (property.type === "SpreadElement" || twin?.type === "SpreadElement") return [];
    if (twin) return addMembers(twin.value, old, property.value, from);
    return { at: was.start + 1, text: emptyProperty(property, from) };
  });
}

function isClass(node: Node | null): node is Extract<Node, { superClass: unknown }> {
  return node?.type === "ClassDeclaration" || node?.type === "ClassExpression";
}

function identify(member: ClassElement | ObjectPropertyKind, script: Script): string {
  const isStatic = "static" in member && member.static;
  const isSetter = "kind" in member && member.kind === "set";
  return `${isStatic} ${isSetter} ${propertyName(member, script)?.replace(/["']/g, "")}`;
}

/**
 * The old text without the types that the change turns into values, such as an interface that becomes a class.
 * At run time those names are new.
 */
function dropPromotedTypes(file: string, before: string, now: Script): string {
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
