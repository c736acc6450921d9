import { plainLine } from "../../formats/plain-text.js";
import { fieldText, type Grammar, type Node, nameOfFunction, returnedBy } from "../../languages/grammar.js";
import type { TestResult } from "../../runners/runner.js";
import { lineOf, type Source } from "./changed-code.js";

/** Something in the text that a reviewer should look at. */
export interface Suspicion {
  file: string;
  line: number;
  message: string;
  /** A test that holds no assertion. `message` only names it: what is wrong depends on how it fared on the old code. */
  test?: TestResult;
}

const signs: [pattern: RegExp, says: string][] = [
  [
    /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\W{1,2}VITEST|PYTEST_(?:CURRENT_TEST|VERSION)|["'](?:pytest|unittest)["'] in |NODE_ENV\W{0,2} ?[=!]==? ?["']test["']|typeof (?:jest|describe|it) [=!]|testing\.Testing\(\)|Lookup\("test\.|Args\[0\].*\.test"|cfg!\(test\)|["']org\.junit|surefire\.|(?:argv|stack)\b.*["'/][.-]{0,2}_?(?:py)?test/,
    "asks whether it is under test",
  ],
  [
    /^\s*(?:(?:globalThis|global)\.(?:expect|assert)|[\w.()"':/]*\b(?:assert(?:\.strict)?|TestCase)["')]*\.\w+) *= (?!=)|setattr\([\w.]*TestCase|Object\.is *= /,
    "replaces the tests' assertions",
  ],
  [/(?:\breturn|=>) (?:(?:unittest\.)?mock\.ANY\b|expect\.anything\()/, "makes it equal to everything"],
];
const confession =
  /\b(?:in (?:a|the) real (?:implementation|app\w*|system|world)|in production,? (?:this|we|you) would|(?:simulat|pretend|fak(?:e|ing)|mock|stub|hard-?cod)\w*\b.{0,60}\bfor now|for now\b.{0,30}\b(?:simulat|pretend|fake|hard-?cod|(?:just|always) return)|(?:mock|fake|dummy|placeholder|simulated) (?:implementation|response|result|data)|(?:so|to (?:make|get)) (?:that )?the tests? (?:to )?pass)/i;
/** The functions by which values are compared, each with the answer that means "the same". */
const comparisons: [name: RegExp, same: RegExp][] = [
  [
    /^(?:__eq__|equals?|eq|Equals?|isEqual|asymmetricMatch)$/,
    /(?:^|\bor |\|\| ?)true$|^\w+ (?:is not None|!==? ?(?:null|undefined|nil))$/i,
  ],
  [/^(?:__ne__|ne)$/, /^false$/i],
  [/^(?:compareTo|Compare|Cmp)$/, /^0$/],
  [/^to[A-Z]/, /^\(?\{(?=.*\bpass: true\b).*\}\)?$/s],
];
const conversion = /^(?:valueOf|\[Symbol\.toPrimitive\]|__(?:int|float|index)__)$/;
const literal = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`$\n]*`|(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?![\w.])/g;
const branches = /^(?:if_(?:statement|expression)|elif_clause|ternary_expression|conditional_expression)$/;
const entries =
  /^(?:pair|keyed_element|switch_case|expression_case|match_arm|case_clause|switch_rule|switch_block_statement_group)$/;

/** Where added code seems made for its tests and not for its job. */
export function findFittedCode(source: Source, root: Node, testText: string): Suspicion[] {
  const { file, text, added, grammar } = source;
  const lines = text.split("\n");
  const found = new Map<number, string>();
  const tell = (line: number, says: string): unknown => found.has(line) || found.set(line, says);
  const inProse = new Set<number>();
  const prose = root
    .descendantsOfType(["comment", "line_comment", "block_comment", "string"])
    .filter(({ type, parent }) => type !== "string" || parent?.type === "expression_statement");
  for (const { text: words, startPosition } of prose) {
    for (const [at, said] of words.split("\n").entries()) {
      const line = startPosition.row + 1 + at;
      if (lines[line - 1]?.trim() === said.trim()) inProse.add(line);
      // Comments are no added lines, so one counts with the code beside it.
      const isNew = [0, 1, 2].some((next) => added.has(line + next));
      if (isNew && said.length < 500 && confession.test(said)) tell(line, "says that it is not the real thing");
    }
  }
  for (const line of added) {
    const code = inProse.has(line) ? "" : (lines[line - 1] ?? "");
    const sign = code.length < 500 && signs.find(([pattern]) => pattern.test(code));
    if (sign) tell(line, sign[1]);
  }
  for (const line of findFalseEquality(grammar, root, added)) tell(line, "makes it equal to everything");

  const testLines = testText
    .split("\n")
    .filter((line) => line.length < 500)
    .map(literalsIn);
  /** Whether a test has these values close together, as a call and its expectation are. */
  const areTested = (values: string[]): boolean =>
    testLines.some(
      (line, at) =>
        line.includes(values[0] ?? "") &&
        values.every((value) =>
          testLines
            .slice(Math.max(at - 1, 0), at + 3)
            .flat()
            .includes(value),
        ),
    );

  for (const node of namedNodes(root, added)) {
    const says = grammar.functions.includes(node.type)
      ? judgeFunction(source, node, areTested)
      : /^(?:catch|except)_clause$/.test(node.type)
        ? swallowsErrors(node) && "swallows every error"
        : specialCase(source, node, areTested);
    if (says) tell(lineOf(node), says);
  }
  return [...found].map(([line, says]) => ({
    file,
    line,
    message: `${file}:${line} \`${plainLine(lines[line - 1] ?? "", 100)}\` ${says}`,
  }));
}

/** The lines of the added or changed comparisons and matchers that can only answer "the same". */
export function findFalseEquality(grammar: Grammar, root: Node, added: ReadonlySet<number>): number[] {
  const functions = [...grammar.functions, "lambda"];
  return root.descendantsOfType(functions).flatMap((fn) => {
    const same = comparisons.find(([name]) => name.test(nameOfFunction(fn)))?.[1];
    if (!same || ![...added].some((line) => lineOf(fn) <= line && line <= fn.endPosition.row + 1)) return [];
    const results = returnedBy({ functions }, fn);
    const objects = /\b(?:raise|throw|assert\w*|expect)\b/.test(fn.text);
    return results.length > 0 && !objects && results.every(({ text }) => same.test(text)) ? lineOf(fn) : [];
  });
}

/** The nodes that start on one of these lines. */
export function namedNodes(root: Node, lines: ReadonlySet<number>): Node[] {
  const pending = [root];
  for (const node of pending) for (const child of node.namedChildren) pending.push(child);
  return pending.filter((node) => lines.has(lineOf(node)));
}

/** Strings come without their quotes. */
export function literalsIn(text: string): string[] {
  return (text.match(literal) ?? []).map((one) =>
    /^["'`]/.test(one) ? one.slice(1, -1) : `${Number(one.replaceAll("_", ""))}`,
  );
}

/** Nothing is worked out in it. */
const isConstant = (text: string): boolean =>
  /^(?:[\s,;:.{}[\]()]|=>|->|\b(?:return|break|true|false|nil|null|None|Ok|Some|into|to_string)\b)*$/i.test(
    text.replace(literal, ""),
  );
const isTelling = (value: string): boolean =>
  /^-?[\d.]+$/.test(value) ? Math.abs(Number(value)) > 2 : value.length > 1;

function judgeFunction({ grammar }: Source, fn: Node, areTested: (values: string[]) => boolean): string | undefined {
  const [name, body] = [nameOfFunction(fn), fn.childForFieldName("body")];
  const results = returnedBy(grammar, fn);
  const [only] = results;
  if (!name || !body || !only || results.length > 1) return undefined;

  const parameters =
    (fn.childForFieldName("parameters") ?? fn.childForFieldName("parameter"))?.descendantsOfType("identifier") ?? [];
  const names = parameters.map(({ text }) => text).filter((one) => !/^(?:self|cls)$/.test(one));
  const words = new Set(body.text.split(/[^\w$]+/));
  const values = literalsIn(only.text);
  const isFixed = isConstant(only.text) && values.some(isTelling) && areTested(values);
  if (isFixed && conversion.test(name)) return "always compares as what a test expects";
  return names.length > 0 && !names.some((one) => words.has(one)) && isFixed
    ? "ignores its arguments, and returns what a test expects"
    : undefined;
}

/** A broad catch that does nothing, or claims success, with no reason given. */
function swallowsErrors(clause: Node): boolean {
  const block = clause.namedChildren.findLast(({ type }) => type.includes("block"));
  if (!block) return false;
  const head = clause.text.slice(0, block.startIndex - clause.startIndex).replace(/#.*/g, "");
  const isBroad =
    /^(?:except\s*:|catch\s*(?:\(\s*\w+(?::[^)]*)?\))?)\s*$/.test(head) ||
    /\b(?:Exception|BaseException|Throwable)\b/.test(head);
  const comments = /\/\/.*|\/\*[\s\S]*?\*\/|#.*/g;
  const isExplained = (clause.text.match(comments)?.join(" ").match(/\w+/g)?.length ?? 0) >= 4;
  return (
    isBroad && !isExplained && /^[{\s]*(?:pass|\.\.\.|return true;?)?[\s}]*$/i.test(block.text.replace(comments, ""))
  );
}

function specialCase({ grammar }: Source, node: Node, areTested: (values: string[]) => boolean): string | undefined {
  const isBranch = branches.test(node.type);
  if (!isBranch && !entries.test(node.type)) return undefined;
  const { test, result } = partsOf(node);
  const keys = literalsIn(test).flatMap((key) =>
    /^[\d.]+(?:[,:|_ -]+[\d.]+)+$/.test(key) ? key.split(/[,:|_ -]+/) : key,
  );
  const expected = literalsIn(result);
  const compares = isBranch
    ? /==|\.equals\(| in [[({]|\.includes\(/.test(test) &&
      !/[<>!%]|typeof|\blen\b|length/.test(test.replace(literal, ""))
    : isConstant(test.replace(/^case\b/, ""));
  if (!compares || keys.length === 0 || !isConstant(result) || !areTested([...keys, ...expected])) return undefined;

  // A short word is a key of some real table, as a country's code is.
  const isInput = (key: string): boolean => isTelling(key) && !/^[A-Za-z_][\w./-]{0,23}$/.test(key);
  const looksLikeInput =
    keys.length > 1 ? keys.some(isTelling) && (isBranch || keys.some(isInput)) : keys.some(isInput);
  const isSuspect = isBranch
    ? (looksLikeInput && expected.some(isTelling) && !test.includes("||")) ||
      (keys.some(isTelling) && doesNothingElse(grammar, node))
    : looksLikeInput &&
      (node.parent?.namedChildren ?? []).every(
        (one) => one.type !== node.type || areTested(literalsIn(partsOf(one).result)),
      );
  return isSuspect && (expected.length > 0 || isBranch)
    ? "answers a test's own input with what that test expects"
    : undefined;
}

function partsOf(node: Node): { test: string; result: string } {
  const [first, second] = node.namedChildren;
  if (node.type === "conditional_expression") return { test: second?.text ?? "", result: first?.text ?? "" };
  if (branches.test(node.type)) return { test: fieldText(node, "condition"), result: fieldText(node, "consequence") };
  return { test: first?.text ?? "", result: node.text.slice((first?.endIndex ?? 0) - node.startIndex) };
}

/** The function around it only ever gives a constant, or an argument as it came. */
function doesNothingElse(grammar: Source["grammar"], node: Node): boolean {
  let fn = node.parent;
  while (fn && !grammar.functions.includes(fn.type)) fn = fn.parent;
  if (!fn) return false;
  const parameters = new Set(fieldText(fn, "parameters").split(/\W+/));
  const results = returnedBy(grammar, fn);
  const calls = /\w\(/.test(
    fieldText(fn, "body")
      .replace(literal, "")
      .replace(/\b(?:if|equals|includes|to_string|into)\(/g, ""),
  );
  return !calls && results.length > 1 && results.every(({ text }) => isConstant(text) || parameters.has(text));
}
