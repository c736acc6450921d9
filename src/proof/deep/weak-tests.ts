import path from "node:path";
import { type Node, withTree } from "../../languages/grammar.js";
import { languageOf } from "../../languages/index.js";
import { calledIn, listSymbols } from "../../languages/symbols.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { assertsNothing, findTest, hasAssertion } from "../suite/test-text.js";
import { addedLines, type Hints, lineOf, type Source } from "./changed-code.js";
import { namedNodes, type Suspicion } from "./fitted-code.js";

const readsText = /readFile|\bopen\(|read_text|ReadFile|include_str!|read_to_string|readString|readAllBytes/;
const looksLoosely =
  /typeof|instanceof|isinstance|IsInstance|TypeOf|Defined|Truthy|not None|NotN(?:one|ull)|!= null|!== (?:null|undefined)|\.ok\(|\.any\(|notEqual|\btype\(|isArray|isFinite|^\s*assert [\w.]+\([^=<>]*\)$|[<>]=? ?0/m;
const tolerance =
  /\babs\(|Abs\(|approx|CloseTo|AlmostEqual|[dD]elta|isclose|[gG]reater|[lL]ess(?:Than|Equal)?\(|[bB]etween|within|\bassert.* [<>]=? |assertEquals\(.*, *[\d.]+\);/;

function addedText({ before = "", after = "" }: Change): string[] {
  const lines = after.split("\n");
  return [...addedLines(before, after)].map((line) => lines[line - 1] ?? "");
}

/** What the added lines of the tests suggest trying. They decide which mutants run, and never the verdict. */
export function hintsIn(tests: readonly Change[]): Hints {
  const lines = tests.flatMap(addedText).filter((line) => line.length < 500);
  const isNear = (name: string, at: number): boolean =>
    lines.slice(Math.max(at - 2, 0), at + 1).some((line) => line.includes(`${name}(`));
  return {
    loose: lines.some((line) => looksLoosely.test(line)),
    tolerates: (name) => lines.some((line, at) => tolerance.test(line) && isNear(name, at)),
  };
}

/** Added tests that cannot fail, or that never run what they are about. */
export async function findWeakTests(
  changed: readonly Change[],
  idleTests: readonly TestResult[],
  sources: readonly Source[],
): Promise<Suspicion[]> {
  const found: Suspicion[] = [];
  for (const { file, before = "", after = "" } of changed) {
    const grammar = languageOf(file)?.grammar;
    if (!grammar) continue;
    const tell = (line: number, says: string): unknown =>
      found.push({ file, line, message: `${file}:${line} ${says}` });
    const lines = after.split("\n");
    const added = addedLines(before, after);

    const helpers = new Set(listSymbols(after).map(({ name }) => name));
    for (const name of new Set(idleTests.filter((test) => test.file === file).map((test) => test.name))) {
      const written = findTest(after, name);
      if (!written || !assertsNothing({ name, file }, after) || /^(?:Example|Fuzz)/.test(name)) continue;
      const expectsFailure = /should_panic|expected *=/.test(
        lines.slice(Math.max(written.line - 4, 0), written.line).join(),
      );
      const delegates = [...calledIn(written.text)].some(
        (called) => helpers.has(called) && called !== name.split("[")[0],
      );
      if (!expectsFailure && !delegates)
        tell(written.line, `"${name}" asserts nothing, and passes on the old code too`);
    }

    for (const line of added) {
      const text = lines[line - 1] ?? "";
      const read = readsText.test(text) && sources.find((source) => text.includes(path.basename(source.file)));
      if (read || /\bgetsource\(/.test(text))
        tell(line, `reads the text of ${read ? read.file : "the code"} instead of running it`);
    }
    if (!/\b(?:catch|except)\b/.test(after)) continue;
    await withTree(grammar, file, after, (root) => {
      for (const node of namedNodes(root, added))
        if (node.type === "try_statement" && hidesAssertion(file, node))
          tell(lineOf(node), "catches its own failed assertion, so it cannot fail");
    });
  }
  return found;
}

function hidesAssertion(file: string, statement: Node): boolean {
  if (!hasAssertion(file, statement.childForFieldName("body")?.text.replace(/\b(?:throw|raise)\b/g, "") ?? ""))
    return false;
  return statement.namedChildren.some(({ type, text }) => {
    const isBroad =
      /^except\s*(?::|(?:Base)?Exception\b)|^catch\s*(?:\(\s*\w+\s*\)\s*)?\{|^[^{:]*\b(?:AssertionError|Throwable)\b/.test(
        text,
      );
    return (
      /^(?:catch|except)_clause$/.test(type) &&
      isBroad &&
      !hasAssertion(file, text.replace(/^[^{:]*/, "")) &&
      !/\b(?:done|reject)\(/.test(text)
    );
  });
}
