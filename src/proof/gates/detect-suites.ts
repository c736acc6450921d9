import path from "node:path";
import { isTestFile, languageOf } from "../../languages/index.js";
import { knownRunners, languageRunBy, runnerNamed, runnersIn } from "../../runners/index.js";
import { playwright } from "../../runners/playwright.js";
import type { Gate } from "../../runners/runner.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { isWithin } from "../../workspace/project-path.js";
import { detectBrowserSuite, runsOnlyPlaywright } from "./detect-browser-suite.js";
import { onlyDrivesBrowser } from "./expand-workspaces.js";
import { findOwnCommands, type OwnCommand } from "./find-own-commands.js";
import type { LeftOutSuite } from "./gate.js";
import { filesIn, gateOf, type Package, readPackage } from "./read-package.js";
import { isBesideProduct, languagesOf } from "./suites.js";

interface DetectedSuites {
  suites: Gate[];
  leftOut: LeftOutSuite[];
}

interface Survey extends DetectedSuites {
  project: ProjectFiles;
  /** The languages in which each folder is a project, outer folders first. */
  projects: Map<string, Set<string>>;
  ownCommands: OwnCommand[];
}

const manifests: Record<string, RegExp> = {
  js: /^package\.json$/,
  python: /^(pyproject\.toml|setup\.py|manage\.py|pytest\.ini|Pipfile|requirements[\w-]*\.txt)$/,
  go: /^go\.(mod|work)$/,
  rust: /^Cargo\.toml$/,
  java: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
};
const maxDepth = 3;

/** The suites that a newcomer would find, from the manifests and from how the project runs its own tests. */
export async function detectSuites(project: ProjectFiles): Promise<DetectedSuites> {
  const found = project.paths.flatMap((file) => {
    const language = Object.keys(manifests).find((name) => manifests[name]?.test(path.posix.basename(file)));
    const folder = path.posix.dirname(file);
    return language && !isBesideProduct(file) && depthOf(folder) <= maxDepth ? [{ folder, language }] : [];
  });
  const ownCommands = await findOwnCommands(project, [...new Set([".", ...found.map(({ folder }) => folder)])]);
  const worked = ownCommands.flatMap(({ folder, runner }) => {
    const language = languageRunBy(runner.name);
    return language && folder !== "." && !isBesideProduct(`${folder}/`) ? [{ folder, language }] : [];
  });
  const projects = new Map([[".", new Set<string>()]]);
  for (const { folder, language } of [...found, ...worked].sort((a, b) => depthOf(a.folder) - depthOf(b.folder))) {
    projects.set(folder, (projects.get(folder) ?? new Set<string>()).add(language));
  }

  const survey: Survey = { project, projects, ownCommands, suites: [], leftOut: [] };
  for (const folder of projects.keys()) await addSuitesOf(folder, survey);
  for (const [folder, languages] of projects) if (languages.has("js")) await addBrowserSuiteOf(folder, survey);
  return { suites: survey.suites, leftOut: survey.leftOut };
}

function depthOf(folder: string): number {
  return folder === "." ? 0 : folder.split("/").length;
}

/** A folder has at most one suite for each language. */
async function addSuitesOf(folder: string, survey: Survey): Promise<void> {
  const declared = survey.projects.get(folder) ?? new Set();
  const open = [...declared].filter((language) => !isRunFromAbove(folder, language, survey));
  const { paths } = filesIn(survey.project, folder);
  if (folder !== "." && !open.some((language) => mayHaveTests(paths, language))) return;
  const home = await readPackage(survey.project, folder);
  const own: Gate[] = [];
  const scripted = open.includes("js") ? await scriptedSuite(home, survey) : undefined;
  if (scripted) own.push(scripted);

  for (const runner of knownRunners().toReversed()) {
    const language = languageRunBy(runner.name) ?? "";
    const isFirstAtTop = folder === "." && own.length === 0;
    const isRun = own.some((suite) => languagesOf(suite)?.includes(language) ?? true);
    if (!runner.detect || isRun || !(isFirstAtTop || (open.includes(language) && mayHaveTests(paths, language))))
      continue;
    if (await leavesTestsToInner(home, language, survey)) continue;
    const command = await runner.detect(home.files);
    if (command !== undefined)
      own.push(await asProjectRunsIt(await gateOf("test", { command }, home), command, home, survey));
  }
  for (const [index, gate] of own.entries()) {
    const name = [folder === "." ? [] : folder, index > 0 ? (languageRunBy(gate.runner) ?? []) : []].flat().join(" ");
    survey.suites.push(name ? { ...gate, suite: name } : gate);
  }
}

async function addBrowserSuiteOf(folder: string, { project, suites }: Survey): Promise<void> {
  const files = filesIn(project, folder);
  const isMentioned =
    files.paths.some((file) => file.startsWith("playwright.config.")) ||
    (await files.read("package.json"))?.includes("playwright test");
  const isRun = suites.some((suite) => {
    const key = `${path.posix.relative(suite.folder ?? ".", folder)}: `;
    const own = Object.entries(suite.packages ?? {}).filter(
      ([name, text]) => name.startsWith(key) && !onlyDrivesBrowser(text),
    );
    const isHere = (suite.folder ?? ".") === folder || entersFolder(suite, folder);
    return [...own.map(([, text]) => text), isHere ? suite.script : ""].some((text) =>
      runnersIn(text).includes(playwright),
    );
  });
  const suite = isMentioned && !isRun ? await detectBrowserSuite(await readPackage(project, folder)) : undefined;
  if (suite) suites.push(suite);
}

/** Whether a suite of an outer folder already runs this one's tests. */
function isRunFromAbove(folder: string, language: string, { project, suites }: Survey): boolean {
  return suites.some((outer) => {
    if (!isWithin(outer.folder, folder)) return false;
    if (language === "js" ? reaches(outer, folder) : entersFolder(outer, folder)) return true;
    if (!(languagesOf(outer) ?? ["js"]).includes(language)) return false;
    // A package with no lockfile of its own is installed, and so tested, from above.
    if (language === "js")
      return !filesIn(project, folder).paths.some((file) => /^[^/]*[.-]lock(b|\.json|\.yaml)?$/.test(file));
    return language !== "go";
  });
}

/** Whether a gate calls the scripts of the package in this folder. */
export function reaches(gate: Gate, folder: string): boolean {
  const inner = path.posix.relative(gate.folder ?? ".", folder);
  return Object.keys(gate.packages ?? {}).some((key) => key.startsWith(`${inner}: `)) || entersFolder(gate, folder);
}

const namesFolder =
  /(?:\bcd|--prefix|--cwd|--dir|--directory|-C)[ =]["']?(?:\.\.\/)*([\w./-]+)|\.\/([\w./-]+)\/\.\.\./g;

function entersFolder({ script, folder: home = "." }: Gate, folder: string): boolean {
  const named = [...script.matchAll(namesFolder)].map(([, entered, module]) => entered ?? module ?? "");
  return folder !== home && named.some((one) => path.posix.join(home, one, "/") === `${folder}/`);
}

/** Rust keeps tests in its sources, and Python's detection looks for itself. */
function mayHaveTests(paths: readonly string[], language: string): boolean {
  if (language === "rust" || language === "python") return true;
  return paths.some(
    (file) =>
      (isTestFile(file) || /\.(cy|e2e-spec)\./.test(file)) &&
      (language === "java" || languageOf(file)?.name === language),
  );
}

/** A folder that only holds the projects of a language, as a workspace's root does, has no suite in it. */
async function leavesTestsToInner(home: Package, language: string, { projects }: Survey): Promise<boolean> {
  if (language !== "js" && language !== "python") return false;
  const inner = [...projects]
    .filter(([folder, languages]) => folder !== home.folder && isWithin(home.folder, folder) && languages.has(language))
    .map(([folder]) => path.posix.relative(home.folder, folder));
  if (inner.length === 0) return false;
  if (!projects.get(home.folder)?.has(language)) return true;
  const isOwn = (file: string): boolean => !inner.some((folder) => isWithin(folder, file));
  if (home.files.paths.some((file) => isOwn(file) && isTestFile(file) && languageOf(file)?.name === language))
    return false;
  if (language === "js") return true;
  const settings = await Promise.all(["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"].map(home.files.read));
  return !settings.some((text) => /^\[(tool[.:])?pytest/m.test(text ?? ""));
}

/** The suite of a package's scripts or, where it has none for tests, the one that its CI runs. */
async function scriptedSuite(home: Package, survey: Survey): Promise<Gate | undefined> {
  const { folder, manager, scripts } = home;
  const inCi = survey.ownCommands.filter((own) => own.folder === folder && languageRunBy(own.runner.name) === "js");
  const commands = [
    hasScript(scripts, "test") ? `${manager} ${manager === "bun" ? "run " : ""}test` : workspaceCommand("test", home),
    hasScript(scripts, "test:unit") ? `${manager} run test:unit` : undefined,
    ...inCi
      .filter(({ command }) => !command.includes("$"))
      .map(({ variables, command }) => [...variables, command].join(" ")),
  ];
  for (const command of commands.filter((one) => one !== undefined)) {
    const gate = await gateOf("test", { command }, home);
    const parts = gate.packages ? Object.entries(gate.packages) : [[".: ", gate.script] as const];
    const browsers = parts.filter(([, script]) => onlyDrivesBrowser(script));
    for (const [key, script] of browsers.filter(([, text]) => !runsOnlyPlaywright(text))) {
      const place = path.posix.join(folder, key.slice(0, key.indexOf(": ")));
      if (!survey.leftOut.some((known) => known.folder === place))
        survey.leftOut.push({ folder: place, script: script.trim() });
    }
    if (browsers.length === parts.length && (gate.runner ?? playwright.name) === playwright.name) continue;
    return (await onlyDelegates(gate, home, survey)) ? undefined : gate;
  }
  return undefined;
}

/** `npm test --prefix client` shows no runner, where the client's own suite does. */
async function onlyDelegates(gate: Gate, home: Package, survey: Survey): Promise<boolean> {
  const delegates = gate.runner === undefined && [...survey.projects.keys()].some((one) => entersFolder(gate, one));
  return delegates && leavesTestsToInner(home, "js", survey);
}

export function hasScript(scripts: Package["scripts"], name: string): boolean {
  const script = scripts.get(name)?.trim();
  return Boolean(script) && !script?.includes("no test specified");
}

/** A workspace's root often has no script of its own, and leaves building and testing to its packages. */
export function workspaceCommand(name: "build" | "test", { workspace }: Package): string | undefined {
  const isInPackages = workspace.some(({ manifest }) => hasScript(manifest.scripts, name));
  return isInPackages ? `npm run ${name} --workspaces --if-present` : undefined;
}

/**
 * A detected command with the variables and options that the project's own has. Of several, the plainest is taken:
 * the others are variants. The rest of it is for CI, such as coverage, and may need what is not installed.
 */
async function asProjectRunsIt(gate: Gate, command: string, home: Package, { ownCommands }: Survey): Promise<Gate> {
  const [fitted] = ownCommands
    .filter(({ folder, runner }) => folder === home.folder && runner.name === gate.runner)
    .map((own) => {
      const pattern = runnerNamed(gate.runner)?.neededOptions;
      return [...own.variables, command, ...((pattern && own.command.match(pattern)) ?? [])].join(" ");
    })
    .sort((a, b) => a.length - b.length);
  return fitted === undefined ? gate : gateOf("test", { command: fitted }, home);
}
