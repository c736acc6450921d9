import path from "node:path";
import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { isTestFile } from "../is-test-file.js";

const stemOf = (file: string): string => path.posix.parse(file).name;

/** The edited test files that other tests may depend on: those with no test in them, and those that are imported. */
export async function listHelpers(
  { root, base }: { root: string; base: string },
  edited: readonly string[],
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<string[]> {
  const stems = edited.filter((file) => suiteFiles.has(file)).map(stemOf);
  if (stems.length === 0) return [...edited];
  const search = ["grep", "-IhE", "-e", "(import|require|from)[ (]", base, "--"];
  const { stdout } = await tryGit(root, [...search, ":(icase)*test*", ":(icase)*spec*"]);
  const lines = stdout.toString().split("\n");
  const inPython = new Set(lines.filter((line) => !/["']/.test(line)).flatMap((line) => line.match(/\w+/g) ?? []));
  const specifiers = lines.flatMap((line) => line.match(/(?<=["'])\.[^"']*/g) ?? []);
  const inScripts = new Set(specifiers.map((one) => path.posix.basename(one).replace(/\.[cm]?[jt]sx?$/, "")));
  return edited.filter(
    (file) => !suiteFiles.has(file) || (file.endsWith(".py") ? inPython : inScripts).has(stemOf(file)),
  );
}

/** Whether an added test file can change what old tests do: a runner loads it unasked, or it shadows changed code. */
export function reachesOtherTests({ file, after = "" }: Change, changes: readonly Change[]): boolean {
  if (file.endsWith(".go")) return /^func (TestMain|init)\(/m.test(after);
  if (/(^|\/)(conftest\.py$|__mocks__\/)/.test(file)) return true;
  if (!file.endsWith(".py")) return false;
  const isPackage = stemOf(file) === "__init__";
  if (isPackage && after.trim() !== "") return true;
  // Python looks in the test's own folder first.
  const name = stemOf(isPackage ? path.posix.dirname(file) : file);
  return changes.some((other) => !isTestFile(other.file) && other.file.split("/").map(stemOf).includes(name));
}
