import { isBuiltin } from "node:module";
import { findImports } from "../../../engine/find-imports.js";
import { readAsset } from "../../../workspace/package-file.js";
import { readBytes } from "../../../workspace/read-text.js";
import type { Planning } from "./planning.js";

export const manifest =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[\w/-]*\.(?:txt|in))$/;

/** `lodash` for `lodash/fp`, and `os` for `os.path`. */
export function packageOf(from: string, module: string): string {
  const name = from.endsWith(".py") ? /^\w+/ : /^(?:@[^/]*\/)?[^/]+/;
  return name.exec(module)?.[0] ?? module;
}

/** Whether a package comes with the language, is in a manifest, or is one that the project's code already imports. */
export function knowsPackage({ folder, files, runner, testCommand }: Planning, from: string, name: string): boolean {
  const python = from.endsWith(".py");
  const builtIn = python
    ? ["pytest", ...readAsset("python-standard-modules.txt").split(/\s+/)].includes(name)
    : isBuiltin(name);
  if (builtIn) return true;
  // A runner that the test command or script names is there, however it was installed.
  const ofRunner = /^@?(vitest|jest|mocha)(?:$|\/globals$)/.exec(name)?.[1];
  if (ofRunner && `${runner} ${testCommand}`.includes(ofRunner)) return true;

  const declares = (text: string): boolean =>
    python
      ? text.toLowerCase().replaceAll("-", "_").split(/\W+/).includes(name.toLowerCase())
      : text.includes(ofRunner ?? `"${name}"`);
  return [...files.values()].some(
    ({ path, text }) =>
      (manifest.test(path) && declares(`${readBytes(folder, path) ?? ""}`)) ||
      (text.includes(name) && findImports(path, text).some(({ module }) => packageOf(path, module) === name)),
  );
}
