import { fieldText, type Grammar, type Node, nameOfFunction, withTree } from "./grammar.js";
import { languageOf } from "./index.js";
import { calleeOf, calls, declaredOutcomes, listAssertions, listDeclared, nameTypes } from "./read-tests.js";

/** One statement of a test file, without the statements inside it. */
export interface Step {
  terms: Term[];
  /** How many blocks it lies in. */
  depth: number;
  /** The titles of the innermost test or function that holds it. */
  owner: string[];
  /** The names that it gives a value. A `return` gives one to its function. */
  binds: string[];
  /** The name that it starts with, and so may alter: `items` in `items.push(1)`. */
  subject?: string;
  /** It asserts, or decides whether something does. */
  asserts: boolean;
}

export interface Term {
  /** A key names an argument or a field. A sign is an operator or a keyword. An item marks each element of a list. */
  kind: "name" | "member" | "callee" | "receiver" | "key" | "value" | "sign" | "item";
  /** A string comes without its quotes. */
  text: string;
  isString?: boolean;
  /** It follows a dot. */
  isMember?: boolean;
  /** The last names of the calls that it is handed to, assertions aside. */
  givenTo: string[];
}

const strings = /^(?:string|template_string|concatenated_string|\w*string_literal|regex)$/;
const constants = /^(?:number|integer|float|true|false|null|nil|none|undefined|(?!composite|func)\w+_literal)$/;
const lists = /^(?:array|list|set|array_expression|array_initializer)$/;
const imports = /^(?:import_|future_import|use_declaration|package_)/;
const bindings =
  /assignment|declarator|_var_declaration|^(?:var|const)_spec$|^let_|^for_(?:in_)?statement|^range_clause/;
const blocks = /^(?:block|statement_block|statement_list|class_body|declaration_list|decorated_definition)$/;
const layout = /^(?:[()[\]{},;.:=]|:=|=>|const|let|var|await|async|new)$/;

/** A test file's statements in order, less its imports. Undefined for a language that we cannot parse. */
export async function readSteps(file: string, text: string): Promise<Step[] | undefined> {
  const grammar = languageOf(file)?.grammar;
  return grammar && withTree(grammar, file, text, (root) => listSteps(root, grammar));
}

function listSteps(root: Node, grammar: Grammar): Step[] {
  const assertions = listAssertions(root);
  const asserting = new Set(assertions.map(({ id }) => id));
  const starts = new Set(assertions.map(({ startIndex }) => startIndex));
  const outcomes = new Set(declaredOutcomes(root).map(({ id }) => id));
  const owners = new Map(listDeclared(root, grammar).map(({ node, titles }) => [node.id, titles]));
  const steps: Step[] = [];

  function readBlock(block: Node, outer: Pick<Step, "depth" | "owner">, fn: string): void {
    const owner = owners.get(block.id) ?? outer.owner;
    for (const node of block.namedChildren) {
      if (blocks.test(node.type)) readBlock(node, { ...outer, owner }, fn);
      else if (!imports.test(node.type) && !/^(?:\w+ [^=]+=\s*require\([^)]*\);?|var \w+ [\w.]+)$/.test(node.text)) {
        const binds = node.type === "return_statement" && fn ? [fn] : [];
        const step: Step = { terms: [], depth: outer.depth, owner, binds, asserts: false };
        if (node.type === "expression_statement") step.subject = /^(?:await |self\.|this\.)*(\w+)/.exec(node.text)?.[1];
        const at = steps.push(step);
        read(node, step, [], fn);
        const isGuard = node.type === "if_statement" && steps.slice(at).some(({ asserts }) => asserts);
        step.asserts ||= isGuard;
      }
    }
  }

  function read(node: Node, step: Step, givenTo: string[], fn: string): void {
    const { type, id, text } = node;
    const add = (kind: Term["kind"]) => step.terms.push({ kind, text, givenTo });
    step.owner = owners.get(id) ?? step.owner;
    step.asserts ||= asserting.has(id) || outcomes.has(id);
    if (type.includes("comment")) {
      if (statesOutcome(node)) add("sign");
    } else if (blocks.test(type)) readBlock(node, { depth: step.depth + 1, owner: step.owner }, fn);
    else if (strings.test(type))
      step.terms.push({ kind: isKey(node) ? "key" : "value", text: unquoted(node), isString: true, givenTo });
    else if (constants.test(type)) add("value");
    else if (nameTypes.includes(type))
      step.terms.push({ kind: kindOfName(node), text, isMember: node.previousSibling?.text.endsWith("."), givenTo });
    else if (node.childCount > 0) readParts(node, step, givenTo, fn);
    else if (!layout.test(text)) add("sign");
  }

  function readParts(node: Node, step: Step, givenTo: string[], outerFn: string): void {
    const { type } = node;
    const add = (kind: Term["kind"], text: string) => step.terms.push({ kind, text, givenTo });
    const isFunction = grammar.functions.includes(type);
    const fn = isFunction ? nameOfFunction(node) : outerFn;
    if (isFunction || type.startsWith("class_")) step.binds.push(...[fieldText(node, "name")].filter(Boolean));
    if (bindings.test(type)) step.binds.push(...namesBoundBy(node));
    if (/subscript|^index_expression|slice_expression/.test(type)) add("sign", "[]");
    const given = calls.includes(type) && !isAssertion(node) ? node.childForFieldName("arguments") : undefined;
    for (const child of node.children) {
      if (lists.test(type) && child.isNamed && !child.type.includes("comment")) add("item", "");
      read(child, step, child.id === given?.id ? [...givenTo, ...calleeOf(node).slice(-1)] : givenTo, fn);
    }
  }

  /** Also a link in the chain of one, as `expect(a)` is. */
  const isAssertion = ({ startIndex }: Node): boolean => starts.has(startIndex);
  const statesOutcome = (node: Node | null): boolean =>
    node?.type === "comment" && (outcomes.has(node.id) || statesOutcome(node.previousNamedSibling));

  readBlock(root, { depth: 0, owner: [] }, "");
  return steps.filter(({ terms }) => terms.length > 0);
}

const isField = (node: Node, field: string): boolean => node.parent?.childForFieldName(field)?.id === node.id;

function isKey(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === "literal_element") return isKey(parent);
  if (parent?.type === "keyed_element") return parent.firstNamedChild?.id === node.id;
  return isField(node, "key") || (parent?.type === "keyword_argument" && isField(node, "name"));
}

function kindOfName(node: Node): Term["kind"] {
  const isCalled = (one: Node | null): boolean =>
    !!one && (isField(one, "function") || isField(one, "constructor") || isField(one, "macro"));
  if (isKey(node)) return "key";
  if (isCalled(node) || (node.parent?.type === "method_invocation" && isField(node, "name"))) return "callee";
  if (["property", "attribute", "field"].some((field) => isField(node, field)))
    return isCalled(node.parent) ? "callee" : "member";
  return isCalled(node.parent) || node.parent?.type === "method_invocation" ? "receiver" : "name";
}

function namesBoundBy(node: Node): string[] {
  const target = ["left", "name", "pattern"].map((field) => node.childForFieldName(field)).find(Boolean);
  const names = target?.descendantsOfType(nameTypes).map(({ text }) => text) ?? [];
  return names.filter((name) => name !== "self");
}

function unquoted(node: Node): string {
  if (node.type === "concatenated_string") return node.namedChildren.map(unquoted).join("");
  return node.text.replace(/^\w*("""|'''|["'`])(.*)\1$/s, "$2");
}
