import path from "node:path";
import { quote } from "shell-quote";
import type { ProjectFiles } from "../workspace/project-files.js";
import { installPythonReporter, onPythonPath, readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";

const pytestCommand = "python3 -m pytest";
const hasPytest = `python3 -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("pytest"))'`;

/** The plugin comes by the environment, so it also reaches a pytest behind make or uv. It takes itself out again. */
export const pytest: Runner = {
  name: "pytest",
  detect: detectPythonTests,
  firstTest: { command: pytestCommand, sign: /\.py$|^(pyproject\.toml|requirements\.txt|pytest\.ini)$/ },
  settings: { files: /^\.?pytest\.(ini|toml)$/ },
  namesAreIdentifiers: true,
  isAssumed: true,
  seesThroughWrappers: true,
  neededOptions: /(?<= )--(ds|dc|asyncio-mode)[= ][\w.]+/g,
  recognises: (words) => words.some((word) => /(^|\/|^-m)(pytest|py\.test)$/.test(word)),
  notInstalled: /No module named '?pytest'?$|Failed to spawn: `pytest`/m,
  instrument({ script, env }, setting) {
    const unittest = installPythonReporter(setting);
    const PYTEST_PLUGINS = [env.PYTEST_PLUGINS, "specproof_pytest"].filter(Boolean).join(",");
    const invocation = { script, env: { ...env, PYTEST_PLUGINS } };
    return {
      ...onPythonPath(invocation, setting.scratch),
      ...(script === pytestCommand && { script: withFallbacks(unittest) }),
    };
  },
  readReport: readRecords,
};

/** A pytest from PATH, as pipx installs it, would not see a virtualenv's packages. */
function withFallbacks(unittest: string): string {
  return [
    `if ${hasPytest}; then ${pytestCommand}`,
    `elif [ -z "$VIRTUAL_ENV" ] && pytest --version >/dev/null 2>&1; then PYTHONPATH="$PWD:$PYTHONPATH" pytest`,
    `else unset PYTEST_PLUGINS; python3 ${quote([unittest])} --without-pytest; fi`,
  ].join("\n");
}

const testFile = /(^|\/)(test_[^/]*|tests?|[^/]*_test)\.py$/;
const manifest = /^(pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile|[^/]*requirements[^/]*(\/[^/]*)?\.txt)$/;
const pytestStyle = /^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)/m;
const filesToRead = 30;

export function pythonTestsIn(paths: readonly string[]): string[] {
  return paths.filter((file) => testFile.test(file));
}

/** Whether some test is one that only pytest would run. */
export async function isForPytest(project: ProjectFiles): Promise<boolean> {
  const hasFixtures = project.paths.some((file) => /(^|\/)conftest\.py$/.test(file));
  return hasFixtures || (await readSome(project, pythonTestsIn(project.paths))).some((text) => pytestStyle.test(text));
}

function readSome({ read }: ProjectFiles, files: string[]): Promise<string[]> {
  return Promise.all(files.slice(0, filesToRead).map(async (file) => (await read(file).catch(() => "")) ?? ""));
}

/** unittest where nothing speaks of pytest and its discovery finds every test file; otherwise pytest. */
export async function detectPythonTests(project: ProjectFiles): Promise<string | undefined> {
  const { paths } = project;
  const files = pythonTestsIn(paths);
  if (files.length === 0) return undefined;
  const readAll = (some: string[]): Promise<string[]> => readSome(project, some);
  const [sources, manifests] = await Promise.all([readAll(files), readAll(paths.filter((one) => manifest.test(one)))]);
  const hasTestCase = sources.some((text) => /\bunittest\b/.test(text) && text.includes("TestCase"));
  const hasPytestStyle = sources.some((text) => pytestStyle.test(text));
  // Such a name is as likely a script's as a test's.
  if (!hasTestCase && !hasPytestStyle && files.every((file) => /(^|\/)tests?\.py$/.test(file))) return undefined;

  const isConfigured =
    paths.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file)) ||
    manifests.some((text) => text.includes("pytest"));
  const unittest = hasTestCase && !hasPytestStyle && !isConfigured ? discovery(files, new Set(paths)) : undefined;
  if (unittest !== undefined) return unittest;
  const [lock = ""] = await readAll(["uv.lock"]);
  if (lock.includes('name = "pytest"')) return "uv run pytest";
  const unusual = files.every((file) => /(^|\/)tests?\.py$/.test(file));
  return unusual ? `${pytestCommand} ${quote(files)}` : pytestCommand;
}

/** Discovery starts in one folder and enters only packages. */
function discovery(files: string[], paths: Set<string>): string | undefined {
  const startOf = (folder: string): string =>
    folder !== "." && paths.has(`${folder}/__init__.py`) ? startOf(path.posix.dirname(folder)) : folder;
  const [start = ".", ...others] = new Set(files.map((file) => startOf(path.posix.dirname(file))));
  const suffixed = files.filter((file) => !path.posix.basename(file).startsWith("test"));
  if (others.length > 0 || (suffixed.length > 0 && suffixed.length < files.length)) return undefined;
  const from = start === "." ? "" : ` -s ${quote([start])}`;
  return `python3 -m unittest discover${from}${suffixed.length > 0 ? " -p '*_test.py'" : ""}`;
}
