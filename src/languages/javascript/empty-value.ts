import type { Class, ClassElement, Node, ObjectPropertyKind } from "oxc-parser";
import { type Emptiness, otherNumber } from "../emptiness.js";
import type { Script } from "./parse.js";

/** The changed file, and how to empty what is taken from it. */
export type Emptying = Script & Emptiness;

/** Hoisted, so that it can follow its uses. Questions are answered with false, as a proxy cannot itself be falsy. */
export const inertScript = `function __inert(target = function () {}) {
  return new Proxy(target, {
    apply: () => __inert(),
    construct: () => __inert({}),
    set: () => true,
    get(own, key) {
      if (key === Symbol.toPrimitive) return () => "(empty)";
      if (key === Symbol.iterator) return () => [__inert()].values();
      if (typeof key === "symbol" || key === "then" || key === "prototype") return own[key];
      if (/^(ok|valid|success|allowed|found|done)$/.test(key)) return false;
      const asks = /^((is|has|can)([A-Z]|$)|(includes|contains|startsWith|endsWith|some|every|test|equals|exists)$)/;
      return asks.test(key) ? () => false : __inert();
    },
  });
}`;

/** The value itself, under any type assertion or `Object.freeze`. */
export function unwrap(node: Node, script: Script): Node {
  if (node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression") return unwrap(node.expression, script);
  const frozen = node.type === "CallExpression" && script.textOf(node.callee) === "Object.freeze" && node.arguments[0];
  return frozen ? unwrap(frozen, script) : node;
}

/** An expression with the shape of `value` and none of its behaviour or content. */
export function emptyScriptValue(value: Node, from: Emptying): string {
  const node = unwrap(value, from);
  switch (node.type) {
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return emptyFunction(node, "", from);
    case "ClassDeclaration":
    case "ClassExpression":
      return emptyClass(node, from);
    case "ObjectExpression":
      return `{ ${node.properties.map((property) => emptyProperty(property, from)).join(" ")} }`;
    case "ArrayExpression":
      return "[]";
    case "TemplateLiteral":
      return '"(empty)"';
    case "Identifier":
    case "MemberExpression":
      return /^[\w$.]+$/.test(from.textOf(node)) ? from.textOf(node) : "__inert()";
    case "UnaryExpression":
    case "BinaryExpression":
      return /["'`]/.test(from.textOf(node)) ? '"(empty)"' : "0.123";
    case "NewExpression":
      return /^(Map|Set|WeakMap)$/.test(from.textOf(node.callee)) ? `new ${from.textOf(node.callee)}()` : "__inert({})";
    case "Literal":
      return emptyLiteral(node.value);
    default:
      return /^require\([^()]*\)$/.test(from.textOf(node)) ? from.textOf(node) : "__inert()";
  }
}

function emptyLiteral(value: unknown): string {
  if (typeof value === "number") return otherNumber(value, Number.isInteger(value));
  if (typeof value === "bigint") return `${otherNumber(Number(value), true)}n`;
  if (typeof value === "boolean") return String(!value);
  if (typeof value === "string") return '"(empty)"';
  return value instanceof RegExp ? "/(?!)/" : "null";
}

const result = ({ returns }: Emptiness): string => (returns === "inert" ? "__inert()" : "undefined");

export function emptyFunction(
  { async, generator, params }: { async: boolean; generator: boolean; params: Node[] },
  name: string,
  from: Emptiness,
): string {
  const required = params.filter(({ type }) => type !== "AssignmentPattern" && type !== "RestElement");
  const parameters = required.map((_, index) => `_${index}`).join(", ");
  return `${async ? "async " : ""}function${generator ? "*" : ""} ${name}(${parameters}) { return ${result(from)}; }`;
}

export function emptyClass(node: Class, from: Emptying): string {
  const parent = node.superClass ? ` extends ${emptyScriptValue(node.superClass, from)}` : "";
  const members = node.body.body.map((member) => emptyMember(member, node, from));
  return `class ${node.id?.name ?? ""}${parent} { ${members.join(" ")} }`;
}

/** How a member is named in its class or object, or undefined for one that has no public name. */
export function propertyName(member: ClassElement | ObjectPropertyKind, { textOf }: Script): string | undefined {
  if (!("key" in member) || member.key.type === "PrivateIdentifier") return undefined;
  return member.computed ? `[${textOf(member.key)}]` : textOf(member.key);
}

export function emptyMember(member: ClassElement, owner: Class, from: Emptying): string {
  const key = propertyName(member, from);
  if (key === undefined || !("value" in member)) return "";
  const scope = member.static ? "static " : "";
  if (!("kind" in member)) {
    const value = member.value && unwrap(member.value, from);
    const isAlias = value?.type === "Identifier" || value?.type === "MemberExpression";
    return `${scope}${key} = ${value && !isAlias ? emptyScriptValue(value, from) : result(from)};`;
  }
  if (member.kind === "constructor" || member.value.body === null) return "";
  if (member.kind === "set") return `${scope}set ${key}(_) {}`;
  const inherited = /^[\w$]+$/.test(key) ? `super.${key}` : `super[${key.replace(/^\[|\]$/g, "")}]`;
  if (member.kind === "get") {
    return `${scope}get ${key}() { return ${owner.superClass ? `${inherited} ?? ` : ""}${result(from)}; }`;
  }
  // An override adds no name: the old behaviour is the parent's.
  const body = owner.superClass ? `${inherited} ? ${inherited}(..._) : ${result(from)}` : result(from);
  return `${scope}${member.value.async ? "async " : ""}${member.value.generator ? "*" : ""}${key}(..._) { return ${body}; }`;
}

export function emptyProperty(property: ObjectPropertyKind, from: Emptying): string {
  if (property.type === "SpreadElement") return `...${emptyScriptValue(property.argument, from)},`;
  const key = propertyName(property, from);
  if (property.kind === "set") return `set ${key}(_) {},`;
  if (property.kind === "get") return `get ${key}() { return ${result(from)}; },`;
  const value = emptyScriptValue(property.value, from);
  // Read late, because the name may be declared further down than the old object that gains it.
  const isAlias = property.value.type === "Identifier" || property.value.type === "MemberExpression";
  return isAlias ? `get ${key}() { return ${value}; },` : `${key}: ${value},`;
}
