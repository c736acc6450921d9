import path from "node:path";
import { isCode, isTestFile, languages } from "../../languages/index.js";
import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { filesOf, testsOf } from "../gates/gate.js";
import type { OldTest, Subject } from "../stages.js";
import { pairTests } from "../suite/pair-tests.js";
import { type CopySetting, withCopy } from "../suite/with-copy.js";

const mostFiles = 200;
const readsText = /read|\bopen\(|include_str|snapshot/i;
const regenerates = /(?:^|\/)(?:scripts?|tools?|hack)\/|(?:gen|update)[^/]*$/;

/**
 * Marks the old tests that pass only because a file that they read changed with the code. They are run once more with
 * such files as they were. A file in a test folder needs none of this, since it is put back with the old tests.
 */
export async function withGoldenFiles(
  setting: CopySetting & Pick<Subject, "tree" | "changes">,
  oldTests: OldTest[],
): Promise<OldTest[]> {
  const { tree, changes } = setting;
  const readers = await findReaders(setting, changes);
  const homes = new Set(oldTests.map(({ test }) => test.file));
  // What a helper reads, any test may.
  const filesReadBy = ({ test }: OldTest): string[] =>
    [...readers].flatMap(([file, by]) => (by.some((one) => one === test.file || !homes.has(one)) ? file : []));
  const suspects = oldTests.filter((old) => old.test.status === "passed" && filesReadBy(old).length > 0);
  const passing = suspects.flatMap(({ now, asWritten }) =>
    now?.status === "passed" && asWritten?.status === "passed" ? now : [],
  );
  if (passing.length === 0) return oldTests;
  const runs = await withCopy(setting, { tree }, async ({ folder, run }) => {
    await overlayFiles(setting.root, { folder, tree: setting.base, files: [...readers.keys()] });
    return run({ only: filesOf(passing), retry: true });
  });
  const twins = pairTests(passing, testsOf(runs));
  return oldTests.map((old) =>
    old.now && twins.get(old.now)?.status === "failed" ? { ...old, goldenFiles: filesReadBy(old) } : old,
  );
}

/** The modified files that the base's tests name, and its code does not, each with the test files that name it. */
async function findReaders({ root, base }: CopySetting, changes: readonly Change[]): Promise<Map<string, string[]>> {
  const isManifest = (file: string) => languages.some(({ manifests }) => manifests.test(path.posix.basename(file)));
  const others = changes.filter(({ file }) => !isTestFile(file) && !isManifest(file));
  const modified = others.flatMap(({ file, status }) => (status === "modified" ? file : [])).slice(0, mostFiles);
  const mayBeGolden = modified.filter((file) => others.some((other) => other.file !== file && isCode(other.file)));
  if (mayBeGolden.length === 0) return new Map();

  const words = new Set(mayBeGolden.flatMap((file) => file.split("/").slice(isCode(file) ? -1 : -2)));
  const search = ["grep", "-zIF", "--no-full-name", "--no-color", "--no-line-number", "--no-column"];
  const { stdout } = await tryGit(root, [...search, ...[...words].flatMap((word) => ["-e", word]), base, "--"]);
  const lines = [...stdout.toString().matchAll(/^[^:\n]*:([^\0\n]*)\0(.{0,500})/gm)]
    .map(([, file = "", text = ""]) => ({ file, text }))
    .filter(({ file }) => isCode(file));
  return new Map(
    mayBeGolden.flatMap((golden) => {
      const namers = lines.filter(({ text }) => names(text, golden)).map(({ file }) => file);
      const isCodesOwn = namers.some((file) => !isTestFile(file) && !regenerates.test(file));
      return namers.some(isTestFile) && !isCodesOwn ? [[golden, namers.filter(isTestFile)] as const] : [];
    }),
  );
}

/** Whether a line of code has the file's path in a string, or its folder's with the name left to be filled in. */
function names(line: string, file: string): boolean {
  const strings = [...line.matchAll(/["'`]([^"'`\s]+)(?=["'`])/g)].map(([, text = ""]) => text.replace(/^[./]+/, ""));
  const ends = (whole: string, part: string) => part !== "" && `/${whole}`.endsWith(`/${part}`);
  const isNamed = strings.some((text) => ends(file, text) || ends(text, file));
  // Tests import and start code too, so there only reading it counts.
  if (isCode(file)) return isNamed && readsText.test(line) && !/\b(?:import|require|from)\b[ (]/.test(line);
  const folders = strings.map((text) => text.replace(/\/(?:[$*{%][^/]*)?$/, ""));
  const isPath = /\/|join|path|dir|glob/i.test(line) && !/\b(?:import|require|from)\b[ (]/.test(line);
  return isNamed || (isPath && folders.some((folder) => ends(path.posix.dirname(file), folder)));
}
