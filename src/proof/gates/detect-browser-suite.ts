import { isTestFile, languageOf } from "../../languages/index.js";
import { runnersIn } from "../../runners/index.js";
import { isForPlaywright, playwright } from "../../runners/playwright.js";
import type { Gate } from "../../runners/runner.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { pinScripts } from "./pin-scripts.js";
import { gateOf, type Package } from "./read-package.js";

const usualNames = ["test:e2e", "e2e", "test:playwright", "test:browser", "test"];
const forPeople = / (-u|--(ui|headed|debug|update-snapshots))\b|\bdocker\b/;
const filesToRead = 30;

/** A package's Playwright tests: by its plainest script that runs only those, else by its settings file alone. */
export async function detectBrowserSuite(home: Package): Promise<Gate | undefined> {
  const { folder, files, manager, scripts } = home;
  const rank = (name: string): number => (usualNames.includes(name) ? usualNames.indexOf(name) : usualNames.length);
  const [script] = [...scripts]
    .filter(([name, text]) => text.includes("playwright") || usualNames.includes(name))
    .map(([name, text]) => ({ name, text: pinScripts(text, scripts, [name]) }))
    .filter(({ text }) => runsOnlyPlaywright(text) && !forPeople.test(text))
    .sort((a, b) => rank(a.name) - rank(b.name) || a.text.length - b.text.length);
  const isConfigured = files.paths.some((file) => playwright.settings?.files.test(file));
  if (!(script || isConfigured) || !(await hasBrowserTest(files))) return undefined;
  const command = script ? `${manager} run ${script.name}` : "npx playwright test";
  return gateOf("test", { command, suite: folder === "." ? "e2e" : `${folder} e2e` }, home);
}

export function runsOnlyPlaywright(script: string): boolean {
  const runners = runnersIn(script);
  return runners.length === 1 && runners[0] === playwright;
}

/** Playwright starts its servers before it looks for tests. */
async function hasBrowserTest({ paths, read }: ProjectFiles): Promise<boolean> {
  const likelihood = (file: string): number => +/e2e|playwright|browser/.test(file) * 2 + +file.includes(".spec.");
  const candidates = paths
    .filter((file) => languageOf(file)?.name === "js" && isTestFile(file))
    .sort((a, b) => likelihood(b) - likelihood(a));
  for (const file of candidates.slice(0, filesToRead)) {
    const text = (await read(file).catch(() => undefined)) ?? "";
    if (isForPlaywright(text) !== false && /\btest(\.\w+)*\(\s*["'`]/.test(text)) return true;
  }
  return false;
}
