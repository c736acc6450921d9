import path from "node:path";
import { isTestFile } from "../../languages/index.js";
import { knownRunners } from "../../runners/index.js";
import type { Gate } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { isWithin } from "../../workspace/project-path.js";
import { followScripts } from "../gate-files/follow-scripts.js";
import { readSharedEdit } from "../gate-files/shared-settings.js";

/** A changed file that is no test, but decides which tests run or what counts as passing. */
export interface HarnessEdit {
  file: string;
  /** For a file that the code needs too: its new text with the base's test settings. */
  restored?: string;
}

const loadedUnasked = /^((vitest|jest|tests?)[.-]setup|setup-?tests)\.[cm]?[jt]sx?$|^(site|user)customize\.py$/i;
const namesSetup = /(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]{0,2000}\]|["'][^"']{0,500}["'])/g;

/** What the change does to the means by which the base's tests are run. */
export async function listHarnessEdits(
  onBase: ProjectFiles,
  suites: readonly Gate[],
  changes: readonly Change[],
): Promise<HarnessEdit[]> {
  if (suites.length === 0) return [];
  const reaches = await Promise.all(suites.map((suite) => followScripts(onBase, suite)));
  const named = new Set([
    ...reaches.flatMap(({ scripts }) => [...scripts]),
    ...(await namedBySettings(onBase, suites)),
  ]);
  const settings = knownRunners().flatMap((runner) => runner.settings ?? []);
  const tools = new RegExp(`^(${["pytest", ...settings.flatMap(({ manifestKey }) => manifestKey ?? [])].join("|")})$`);
  return changes.flatMap((change): HarnessEdit[] => {
    const { file, before = "", after = "" } = change;
    const name = path.posix.basename(file);
    if (isTestFile(file)) return [];
    const calls = new Set(reaches.flatMap((reach) => [...(reach.calls.get(file) ?? [])]));
    const isNear = ({ folder = "." }: Gate): boolean =>
      isWithin(folder, file) || isWithin(path.posix.dirname(file), folder);
    if (!named.has(file) && calls.size === 0 && !suites.some(isNear)) return [];
    const shared = readSharedEdit(change, { tools: named.has(file) ? undefined : tools, calls });
    if (shared) return shared.tools.length > 0 ? [{ file, restored: shared.restored }] : [];
    const isHarness = named.has(file) || settings.some(({ files }) => files.test(name)) || loadedUnasked.test(name);
    return isHarness || (/^vite\.config\./.test(name) && testPart(before) !== testPart(after)) ? [{ file }] : [];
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

/** The part of Vite's settings that speaks of tests, without its layout. */
function testPart(text: string): string {
  const [, ...parts] = text.split(/\btest\s*:/);
  return parts.join("").replace(/[\s"',;]/g, "");
}
