import { isTestFile } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import type { TestFinder } from "../suite/test-text.js";

/** Whether a test, given with its failure on the old code, merely tripped over a name that is declared but empty. */
export type TripFinder = (test: TestResult, failure: TestResult) => Promise<boolean>;

/** What using an empty value ends in. A parent that fails through its subtest says nothing. */
const crash =
  /^$|\b(?:Type|Attribute|Syntax|Key|Index|Value|Name|Range|Reference|JSONDecode)Error\b|\bis not (?:a function|iterable|valid JSON)|Cannot (?:read|set|destructure)|\bpanic|not (?:yet )?implemented|\b(?:NullPointer|UnsupportedOperation)Exception\b/;

/**
 * A failure counts unless everything speaks against it: it is a crash, the test holds no assertion, and the crash is
 * not the old code's own. So a test that only calls what used to crash does show the mend.
 */
export function findTrips(sources: readonly Change[], find: TestFinder): TripFinder {
  const wordsIn = (side: "before" | "after") => new Set(sources.flatMap((one) => one[side]?.match(/[\w$]+/g) ?? []));
  const [was, is] = [wordsIn("before"), wordsIn("after")];
  return async (test, { output, hung, implicated: [place] = [] }) => {
    const text = await find(test);
    if (hung || !text || text.assertions.length > 0 || !crash.test(output)) return false;
    const isInOldCode = place !== undefined && place !== test.file && !isTestFile(place);
    return !isInOldCode || [...text.calls].some((name) => is.has(name) && !was.has(name));
  };
}
