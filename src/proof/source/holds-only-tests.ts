import type { Change } from "../../workspace/list-changes.js";
import { isTestFile } from "../is-test-file.js";
import { listInlineTests } from "./list-inline-tests.js";

const offersCode = /^(?:export\b|module\.exports\b|exports\.)/m;

/** A test file by its name, or one under any name that the runner found tests in and that has no code beside them. */
export function holdsOnlyTests({ file, before, after }: Change, suiteFiles: ReadonlySet<string | undefined>): boolean {
  if (isTestFile(file)) return true;
  if (!suiteFiles.has(file) || file.endsWith(".rs")) return false;
  return [before, after].every((text = "") => !offersCode.test(text) && listInlineTests(file, text).length === 0);
}
