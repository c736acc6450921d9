import path from "node:path";
import { quote } from "shell-quote";
import type { ProjectFiles } from "../gates/project-files.js";

export const pytestCommand = "python3 -m pytest";

const testFile = /(^|\/)(test_[^/]*|tests?|[^/]*_test)\.py$/;
const manifest = /^(pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile|[^/]*requirements[^/]*(\/[^/]*)?\.txt)$/;
const pytestStyle = /^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)/m;
const filesToRead = 30;

/** unittest where nothing speaks of pytest and its discovery finds every test file; otherwise pytest. */
export async function detectPythonTests({ paths, read }: ProjectFiles): Promise<string | undefined> {
  const files = paths.filter((file) => testFile.test(file));
  if (files.length === 0) return undefined;
  const readAll = (some: string[]) =>
    Promise.all(some.slice(0, filesToRead).map(async (file) => (await read(file).catch(() => "")) ?? ""));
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
