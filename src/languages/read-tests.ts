import { fieldText, type Grammar, type Node, nameOfFunction, withTree } from "./grammar.js";
import { isTestFile, languageOf, listImports } from "./index.js";

/** What a file's syntax tree says of its tests. */
export interface TestFile {
  /** In a language that names its tests like functions, every function. */
  tests: WrittenTest[];
  /** Those of helpers too, but not the calls of helpers. */
  assertions: Assertion[];
  /** The lines of `try` statements that catch their own failed assertion. */
  swallowing: number[];
  /** Every name in the code, outside comments and strings. */
  names: ReadonlySet<string>;
}

export interface WrittenTest {
  /** Its suites or classes, outermost first, and then its own. A computed part reads `${}`. */
  titles: string[];
  /** It is declared by a call with a title, and not as a function. */
  isTitled: boolean;
  line: number;
  text: string;
  /** Without comments and layout. */
  code: string;
  /** All that may fail it on a wrong result, calls of helpers included. In doubt, a call counts. */
  assertions: Assertion[];
  /** The last name of each thing that it calls. */
  calls: ReadonlySet<string>;
}

interface Assertion {
  line: number;
  /** Without comments and layout. */
  code: string;
}

export const calls = ["call", "call_expression", "method_invocation", "macro_invocation", "new_expression"];
const failing = ["assert_statement", "raise_statement", "throw_statement", "try_expression"];
const scopes = /^(?:class_definition|class_declaration|mod_item)$/;
const testCall = /^(?:\w+\.)?[xf]?(?:describe|suite|context|it|test|specify)\b/;
const largestFile = 512 * 1024;

/** Undefined for a language that we cannot parse. */
export async function readTestFile(file: string, text: string): Promise<TestFile | undefined> {
  const grammar = languageOf(file)?.grammar;
  if (!grammar || text.length > largestFile) return undefined;
  return withTree(grammar, file, text, (root) => {
    const direct = listAssertions(root);
    const swallowing = root.descendantsOfType("try_statement").filter((one) => swallows(one, direct));
    const effective = direct.filter(
      (node) => !isAfterReturn(node) && !swallowing.some((one) => holds(one.childForFieldName("body"), node)),
    );
    const all = [...effective, ...listHelperCalls(root, grammar, effective, helpersImported(file, text))];
    // Each position of a node is a call into the parser, and a large file would make millions.
    const spans = all.map((node) => ({ node, from: node.startIndex, to: node.endIndex }));
    const assertionsIn = ({ startIndex, endIndex }: Node): Node[] =>
      spans.filter(({ from, to }) => startIndex <= from && to <= endIndex).map(({ node }) => node);
    return {
      tests: listDeclared(root, grammar).map(({ node, titles, isTitled }) => ({
        titles,
        isTitled,
        line: node.startPosition.row + 1,
        text: node.text,
        code: codeOf(node),
        assertions: [...assertionsIn(node), ...declaredOutcomes(node)].map(assertionOf),
        calls: new Set(node.descendantsOfType(calls).flatMap((call) => calleeOf(call).slice(-1))),
      })),
      assertions: effective.map(assertionOf),
      swallowing: swallowing.map(({ startPosition }) => startPosition.row + 1),
      names: new Set(root.descendantsOfType(nameTypes).map((name) => name.text)),
    };
  });
}

export const nameTypes = ["", "type_", "field_", "property_", "package_", "shorthand_property_"]
  .map((kind) => `${kind}identifier`)
  .concat("shorthand_property_identifier_pattern");

const holds = (outer: Node | null | undefined, inner: Node): boolean =>
  !!outer && outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;

export function listDeclared(root: Node, grammar: Grammar): { node: Node; titles: string[]; isTitled: boolean }[] {
  const titled = root.descendantsOfType("call_expression").filter((call) => titleOf(call) !== undefined);
  if (titled.length > 0) {
    const titlesOf = (node: Node): string[] => [...ancestorsOf(node), node].flatMap((one) => titleOf(one) ?? []);
    return titled.map((node) => ({ node, titles: titlesOf(node), isTitled: true }));
  }
  return root.descendantsOfType(grammar.functions).map((fn) => ({
    node: fn.parent?.type === "decorated_definition" ? fn.parent : fn,
    titles: [...ancestorsOf(fn).filter(({ type }) => scopes.test(type)), fn].map((one) => fieldText(one, "name")),
    isTitled: false,
  }));
}

/** Outermost first. */
const ancestorsOf = ({ parent }: Node): Node[] => (parent ? [...ancestorsOf(parent), parent] : []);

/** Only a test whose body is written in place is taken: of `test("a", body)` nothing can be said. */
function titleOf(call: Node): string | undefined {
  if (call.type !== "call_expression" || !testCall.test(fieldText(call, "function"))) return undefined;
  const [title, ...rest] = call.childForFieldName("arguments")?.namedChildren ?? [];
  if (!title || !rest.some(({ type }) => /^(?:arrow_function|function_expression)$/.test(type))) return undefined;
  const computed = "$".concat("{}");
  if (!title.type.endsWith("string")) return computed;
  return title.namedChildren
    .map(({ type, text }) => (type === "template_substitution" ? computed : text.replace(/^\\/, "")))
    .join("");
}

/** The names before a call's arguments, back to the call before it: `assert`, `equal`. */
export function calleeOf(call: Node): string[] {
  const end = (call.childForFieldName("arguments") ?? call.lastNamedChild ?? call).startIndex - call.startIndex;
  const head = call.text.slice(Math.max(end - 200, 0), end).replace(/<.*>$|!$/s, "");
  return (/[\w$.:?]*$/.exec(head)?.[0] ?? "").split(/[.:?]+/).filter(Boolean);
}

const assertingWord =
  /^(?:assert\w*|expect|check|verify|ensure|should|must|ok|fail|eq|equals?|raises?|throws|rejects|warns|deprecated|unwrap|panic|snapshot|wait|simplefilter|filterwarnings)$/;
/** What a runner hands a test to fail with, and those of its methods that cannot. */
const handle = /^(?:t|tb|done|reject)$/;
const harmless = /^(?:Logf?|log|diagnostic|mock|Parallel|Helper|Run|test|Cleanup|after|TempDir|Setenv|Skip\w*|skip)$/;
const tautology =
  /^(?:assert(?:\.ok|True)?|self\.assertTrue)!?\(?(?:true|True|1)(?:,.*)?\)?$|^(?:[\w.]*(?:[eE]quals?|_eq!)\(([\w"']+),\1\)|assert([\w"']+)==\2|expect\(([\w"']+)\)\.to(?:Be|Equal)\(\3\)|expect\((?:true|1)\)\.toBeTruthy\(\))$/;

export function listAssertions(root: Node): Node[] {
  const asserts = (call: Node): boolean => {
    const callee = calleeOf(call);
    // With no matcher after it, `expect` only wraps its value.
    if (fieldText(call, "function") === "expect" && root.type === "program")
      return call.parent?.type !== "expression_statement";
    const words = callee.flatMap((name) => name.split(/_|(?<=[a-z])(?=[A-Z])/)).map((word) => word.toLowerCase());
    const given = call.childForFieldName("arguments")?.namedChildren ?? [];
    return (
      titleOf(call) === undefined &&
      (words.some((word) => assertingWord.test(word)) ||
        /^(?:get|find)(?:All)?By[A-Z]/.test(callee.at(-1) ?? "") ||
        (handle.test(callee[0] ?? "") && !harmless.test(callee[1] ?? "")) ||
        given.some(({ type, text }) => type === "identifier" && handle.test(text)))
    );
  };
  const found = [
    ...root.descendantsOfType(failing),
    ...root.descendantsOfType(calls).filter(asserts),
    ...root.descendantsOfType("property_identifier").filter(({ text }) => text === "should"),
  ].map(chainOf);
  return [...new Map(found.map((node) => [node.id, node])).values()].filter((node) => !tautology.test(codeOf(node)));
}

/** The whole of `expect(a).not.toBe(b)`, from any link of it. */
function chainOf(node: Node): Node {
  const { parent } = node;
  const isLink = parent?.type === "member_expression" || parent?.childForFieldName("function")?.id === node.id;
  return parent && isLink ? chainOf(parent) : node;
}

/** A broad catch around an assertion, which neither asserts nor fails in its turn. */
function swallows(statement: Node, assertions: readonly Node[]): boolean {
  const isBroad =
    /^except\s*(?::|(?:Base)?Exception\b)|^catch\s*(?:\(\s*\w+\s*\)\s*)?\{|^[^{:]*\b(?:AssertionError|Throwable)\b/;
  const body = statement.childForFieldName("body");
  const clause = statement.namedChildren.find(
    ({ type, text }) => /^(?:catch|except)_/.test(type) && isBroad.test(text),
  );
  // One that keeps the error, or calls anything with it, may act on it later.
  const isIdle = clause
    ?.descendantsOfType([...calls, ...failing, "assignment", "assignment_expression"])
    .every((node) => /^(?:print|console)\b/.test(node.text));
  return isIdle === true && assertions.some((node) => holds(body, node) && !/^(?:raise|throw)_/.test(node.type));
}

function isAfterReturn(node: Node): boolean {
  return [...ancestorsOf(node), node].some((one) => {
    if (!one.type.endsWith("_statement")) return false;
    let earlier = one.previousNamedSibling;
    while (earlier?.type.includes("comment")) earlier = earlier.previousNamedSibling;
    return earlier?.type === "return_statement" && /block|statement_list/.test(one.parent?.type ?? "");
  });
}

function helpersImported(file: string, text: string): Set<string> {
  const isHelper = (module: string): boolean =>
    isTestFile(languageOf(file)?.imports?.pathOf(file, module) ?? "") ||
    /helper|util|support|common|fixture|harness|conftest|testing|\btests?[./_-]/i.test(module);
  return new Set(listImports(file, text).flatMap(({ module, local }) => (isHelper(module) ? local : [])));
}

/** Calls of this file's functions that assert, at any depth, and of helpers whose text is elsewhere. */
function listHelperCalls(root: Node, grammar: Grammar, assertions: readonly Node[], imported: Set<string>): Node[] {
  const functions = root.descendantsOfType(grammar.functions).map((node) => ({ node, name: nameOfFunction(node) }));
  const own = new Set(functions.map(({ name }) => name));
  const isElsewhere = (call: Node, [first = "", second, third]: string[]): boolean => {
    if (/^(?:self|this|cls)$/.test(first)) return third === undefined && !own.has(second ?? "");
    if (/^super\b/.test(call.text)) return !/^(?:super|__init__|setUp|tearDown)$/.test(second ?? first);
    if (call.type === "macro_invocation") return !/^(?:e?print(?:ln)?|vec|format|dbg|assert\w*)$/.test(first);
    const isFixture = (fn: Node): boolean => fieldText(fn, "parameters").split(/\W+/).includes(first);
    const isUnseen = !own.has(first) && (imported.has("*") || call.type === "method_invocation");
    return imported.has(first) || (second === undefined && (isUnseen || ancestorsOf(call).some(isFixture)));
  };
  const made = root.descendantsOfType(calls).map((node) => ({
    node,
    callee: calleeOf(node),
    // A helper may be handed to another function to call.
    given: (node.childForFieldName("arguments")?.namedChildren ?? []).map(({ text }) =>
      text.replace(/^(?:self|this)\./, ""),
    ),
  }));
  const found = new Set(
    made.filter(({ node, callee }) => callee.length > 0 && !titleOf(node) && isElsewhere(node, callee)),
  );
  for (let count = -1; count !== found.size; ) {
    count = found.size;
    const places = [...assertions, ...[...found].map(({ node }) => node)].map(({ startIndex }) => startIndex);
    const asserting = functions.filter(({ node: { startIndex, endIndex }, name }) => {
      return name !== "" && places.some((at) => startIndex <= at && at < endIndex);
    });
    const names = new Set(asserting.map(({ name }) => name));
    for (const call of made)
      if ([call.callee.at(-1), ...call.given].some((name) => names.has(name ?? ""))) found.add(call);
  }
  const known = new Set(assertions.map(({ id }) => id));
  return [...found]
    .map(({ node }) => node)
    .filter((node) => !known.has(chainOf(node).id) && !tautology.test(codeOf(node)));
}

/** An outcome that stands in an attribute, an annotation or an example's comment. */
export function declaredOutcomes(test: Node): Node[] {
  const marks = test.descendantsOfType(["annotation", "comment"]);
  for (let above = test.previousNamedSibling; above?.type === "attribute_item"; above = above.previousNamedSibling)
    marks.push(above);
  return marks.filter(({ text }) => /^#\[should_panic|^@Test\(.*expected|^\/\/ ?(?:Unordered o|O)utput:/.test(text));
}

const assertionOf = (node: Node): Assertion => ({ line: node.startPosition.row + 1, code: codeOf(node) });

function codeOf(node: Node): string {
  const comments = node.descendantsOfType(["comment", "line_comment", "block_comment"]);
  return comments
    .reduce((text, comment) => (comment.id === node.id ? text : text.replace(comment.text, "")), node.text)
    .replace(/\s+/g, "")
    .replaceAll("'", '"')
    .replace(/,(?=[)\]}])|;$/g, "");
}
