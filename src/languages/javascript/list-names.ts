import type { Node } from "oxc-parser";
import { propertyName, unwrap } from "./empty-value.js";
import { scriptImports } from "./imports.js";
import type { Script, Statement } from "./parse.js";

/** Something that a file declares at its top level. Its `name` is unique in the file, and the same in any version. */
export type ScriptName =
  /** Holds no behaviour of its own: an import, an export clause or a type. */
  | { kind: "import" | "link"; name: string; statement: string }
  | { kind: "binding"; name: string; value: Node | null; keyword: string }
  /** `module.exports`, a property of it, or of a function or its prototype. */
  | { kind: "assignment"; name: string; value: Node }
  | { kind: "default"; name: "export default"; value: Node };

export function listScriptNames(script: Script): ScriptName[] {
  return script.statements.flatMap((statement) => namesIn(statement, script));
}

function namesIn(statement: Statement, script: Script): ScriptName[] {
  const { textOf } = script;
  const imports = scriptImports(script, statement);
  if (imports.length > 0) return imports.map(({ local, statement }) => ({ kind: "import", name: local, statement }));
  switch (statement.type) {
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSEnumDeclaration":
      return statement.id ? [{ kind: "binding", name: statement.id.name, value: statement, keyword: "" }] : [];
    case "VariableDeclaration":
      return statement.declarations.flatMap(({ id, init }) =>
        boundBy(id).map((name) => {
          return { kind: "binding", name, value: id.type === "Identifier" ? init : id, keyword: statement.kind };
        }),
      );
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
      return [{ kind: "link", name: `type ${statement.id.name}`, statement: textOf(statement) }];
    case "ExportAllDeclaration": {
      const name = statement.exported ? textOf(statement.exported) : `* from ${statement.source.value}`;
      return [{ kind: "link", name: `export ${name}`, statement: textOf(statement) }];
    }
    case "ExportNamedDeclaration": {
      const declared = statement.declaration ? namesIn(statement.declaration, script) : [];
      const source = statement.source ? ` from ${textOf(statement.source)}` : "";
      const type = statement.exportKind === "type" ? "type " : "";
      return [
        ...declared,
        ...declared.map(({ name }) => exported(name.replace(/^type /, ""), `export { ${name} };`)),
        ...statement.specifiers.map((one) =>
          exported(textOf(one.exported), `export ${type}{ ${textOf(one)} }${source};`),
        ),
      ];
    }
    case "ExportDefaultDeclaration": {
      const value = statement.declaration;
      const named = value.type === "FunctionDeclaration" || value.type === "ClassDeclaration";
      if (!named || !value.id) return [{ kind: "default", name: "export default", value }];
      return [...namesIn(value, script), exported("default", `export default ${value.id.name};`)];
    }
    case "ExpressionStatement":
      return assignedBy(statement.expression, script);
    default:
      return [];
  }
}

const exported = (name: string, statement: string): ScriptName => ({ kind: "link", name: `export ${name}`, statement });

function boundBy(pattern: Node | null): string[] {
  if (pattern?.type === "Identifier") return [pattern.name];
  if (pattern?.type === "ObjectPattern") return pattern.properties.flatMap(boundBy);
  if (pattern?.type === "ArrayPattern") return pattern.elements.flatMap(boundBy);
  if (pattern?.type === "Property") return boundBy(pattern.value);
  if (pattern?.type === "AssignmentPattern") return boundBy(pattern.left);
  return pattern?.type === "RestElement" ? boundBy(pattern.argument) : [];
}

function assignedBy(node: Node, script: Script): ScriptName[] {
  const targetOf = (target: Node) => script.textOf(target).replace(/^exports\b/, "module.exports");
  if (node.type === "CallExpression" && script.textOf(node.callee) === "Object.assign") {
    const [target, ...sources] = node.arguments;
    return target ? sources.flatMap((source) => propertiesOf(targetOf(target), source, script)) : [];
  }
  if (node.type !== "AssignmentExpression") return [];
  const name = targetOf(node.left);
  if (!/^[\w$]+(\.[\w$]+)+$/.test(name) || /^(process|globalThis|window)\./.test(name)) return [];
  let value: Node = node.right;
  while (value.type === "AssignmentExpression") value = value.right;
  const listsExports = name === "module.exports" && unwrap(value, script).type === "ObjectExpression";
  return listsExports ? propertiesOf(name, value, script) : [{ kind: "assignment", name, value }];
}

/** One name per property, so that `module.exports = { a }` and `exports.a = a` declare the same thing. */
function propertiesOf(target: string, value: Node, script: Script): ScriptName[] {
  const object = unwrap(value, script);
  if (object.type !== "ObjectExpression") return [];
  return object.properties.map((property) => {
    if (property.type === "SpreadElement") {
      const statement = `Object.assign(${target}, { ${script.textOf(property)}, ...${target} });`;
      return { kind: "link", name: statement, statement };
    }
    const key = propertyName(property, script) ?? "";
    const access = /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${key.replace(/^\[|\]$/g, "")}]`;
    return { kind: "assignment", name: target + access, value: property.value };
  });
}
