import { type Node, withTree } from "../../languages/grammar.js";
import { languageOf } from "../../languages/index.js";
import { readTestFile } from "../../languages/read-tests.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { findTest } from "../suite/test-text.js";
import { addedLines, type Hints, lineOf, type Source } from "./changed-code.js";
import { findFalseEquality, literalsIn, namedNodes, type Suspicion } from "./fitted-code.js";

const readsText =
  /(?:readFile(?:Sync)?|\bopen|read_text|ReadFile|include_str!|read_to_string|readString|readAllBytes)\(/;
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
  sources: readonly Pick<Source, "file">[],
): Promise<Suspicion[]> {
  const found: Suspicion[] = [];
  for (const { file, before = "", after = "" } of changed) {
    const [grammar, written] = [languageOf(file)?.grammar, await readTestFile(file, after)];
    if (!grammar || !written) continue;
    const tell = (line: number, says: string, test?: TestResult): unknown =>
      found.some((one) => one.file === file && one.line === line) ||
      found.push({ file, line, message: `${file}:${line} ${says}`, test });
    const added = addedLines(before, after);

    // An example only has to compile, and a fuzz test not to crash.
    for (const test of idleTests.filter((one) => one.file === file)) {
      const { assertions, line = 0, titles = [] } = findTest(written, test) ?? {};
      const title = titles.at(-1) ?? "";
      if (assertions?.length === 0 && !/^(?:Example|Fuzz)/.test(title)) tell(line, `"${title}"`, test);
    }
    for (const line of written.swallowing.filter((one) => added.has(one)))
      tell(line, "catches its own failed assertion, so that cannot fail the test");
    await withTree(grammar, file, after, (root) => {
      for (const line of findFalseEquality(grammar, root, added)) tell(line, "makes a value equal to everything");
      for (const node of namedNodes(root, added)) {
        const read = sourceReadBy(node, sources);
        if (read) tell(lineOf(node), `reads the text of ${read} instead of running it`);
      }
    });
  }
  return found;
}

/** A bare file name may as well be one that the test made itself, so it counts only beside the test's own place. */
function sourceReadBy({ type, text }: Node, sources: readonly Pick<Source, "file">[]): string | undefined {
  if (!/^(?:call|call_expression|method_invocation|macro_invocation)$/.test(type) || text.includes("\n"))
    return undefined;
  if (/^(?:inspect\.)?getsource\(/.test(text)) return "the code";
  const strings = readsText.test(text) ? literalsIn(text) : [];
  if (strings.some((one) => /^[wax]b?\+?$/.test(one))) return undefined;
  const parts = strings.flatMap((one) => one.split("/")).filter((part) => !/^(?:\.*|utf-?8|rb?|\d+)$/i.test(part));
  const isAnchored =
    parts.length > 1 || /__dirname|__file__|import\.meta|\(["'`]/.test(text.replace(/.*\b(?:tmp|temp)\w*.*/i, ""));
  return sources.find(({ file }) => isAnchored && `/${file}`.endsWith(`/${parts.join("/")}`))?.file;
}
