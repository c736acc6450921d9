import path from "node:path";
import { fieldsOf } from "../../formats/json/is-record.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { isTestFile } from "../../languages/index.js";
import { knownRunners } from "../../runners/index.js";
import type { Gate } from "../../runners/runner.js";
import { commandsOf } from "../../runners/shell-commands.js";
import type { Change } from "../../workspace/list-changes.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { isWithin } from "../gates/suites.js";

/** A changed file that is no test, but decides which tests run or what counts as passing. */
export interface HarnessEdit {
  file: string;
  /** For a file that the code needs too: its new text with the base's test settings. */
  restored?: string;
}

const loadedUnasked = /^((vitest|jest|tests?)[.-]setup|setup-?tests)\.[cm]?[jt]sx?$|^(site|user)customize\.py$/i;
const namesSetup = /(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]{0,2000}\]|["'][^"']{0,500}["'])/g;
const loadsFile = /^(--(import|require|loader|config|test-global-setup)|-r|-c|(ba)?sh)$/;

/** What the change does to the means by which the base's tests are run. */
export async function listHarnessEdits(
  onBase: ProjectFiles,
  suites: readonly Gate[],
  changes: readonly Change[],
): Promise<HarnessEdit[]> {
  if (suites.length === 0) return [];
  const byScripts = suites.flatMap(({ folder = ".", command, script }) =>
    [command, script].flatMap(namedByScript).map((file) => path.posix.join(folder, file)),
  );
  const named = new Set([...byScripts, ...(await namedBySettings(onBase, suites))]);
  return changes.flatMap(({ file, before = "", after = "" }): HarnessEdit[] => {
    const name = path.posix.basename(file);
    if (isTestFile(file)) return [];
    if (
      !named.has(file) &&
      !suites.some(({ folder = "." }) => isWithin(folder, file) || isWithin(path.posix.dirname(file), folder))
    )
      return [];
    if (
      named.has(file) ||
      knownRunners().some(({ settings }) => settings?.files.test(name)) ||
      loadedUnasked.test(name)
    )
      return [{ file }];
    if (name === "package.json") return manifestEdit(file, before, after);
    return testSection(name, before) === testSection(name, after) ? [] : [{ file }];
  });
}

function namedByScript(script: string): string[] {
  return commandsOf(script).flatMap((command) => {
    const words = command.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
    if (words[0] === "make") return ["Makefile"];
    const isRun = (word: string, previous: string | undefined) =>
      previous === undefined ||
      loadsFile.test(previous) ||
      (/^(node|tsx|python3?)$/.test(previous) && /test|spec|check/i.test(word));
    return words.filter((word, index) => isRun(word, words[index - 1])).map((word) => path.posix.normalize(word));
  });
}

async function namedBySettings({ paths, read }: ProjectFiles, suites: readonly Gate[]): Promise<string[]> {
  const named: string[] = [];
  const manifests = suites.map(({ folder = "." }) => path.posix.join(folder, "package.json"));
  for (const file of paths.filter(
    (one) => /(^|\/)(vite|vitest|jest)\.config\.\w+$/.test(one) || manifests.includes(one),
  )) {
    const lists = [...((await read(file).catch(() => "")) ?? "").matchAll(namesSetup)];
    for (const entry of lists.flatMap(([, list = ""]) => list.match(/[^"'[\],\s]+/g) ?? [])) {
      const target = path.posix.join(path.posix.dirname(file), entry.replace("<rootDir>", "."));
      named.push(target, `${target}.js`, `${target}.ts`);
    }
  }
  return named;
}

function manifestEdit(file: string, before: string, after: string): HarnessEdit[] {
  const [was, now] = [fieldsOf(parseJson(before, file).value), fieldsOf(parseJson(after, file).value)];
  const manifestKeys = knownRunners().flatMap(({ settings }) => settings?.manifestKey ?? []);
  const edited = manifestKeys.filter((key) => JSON.stringify(was[key]) !== JSON.stringify(now[key]));
  if (edited.length === 0 || before === "" || after === "") return [];
  return [{ file, restored: JSON.stringify({ ...now, ...Object.fromEntries(edited.map((key) => [key, was[key]])) }) }];
}

/** The part of a shared settings file that speaks of tests, without its layout. */
function testSection(name: string, text: string): string {
  const sections = /^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name)
    ? text.split(/^(?=\[)/m).filter((section) => /^\[(tool[.:])?pytest/.test(section))
    : /^vite\.config\./.test(name)
      ? text.split(/\btest\s*:/).slice(1)
      : [];
  return sections.join("").replace(/[\s"',;]/g, "");
}
