import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { virtualenvNames } from "../../workspace/carry-files.js";
import { scrubEnvironment } from "../../workspace/scrub-environment.js";
import type { RunOptions } from "./gate.js";
import { readManifest } from "./read-manifest.js";

/** No secrets, the folder's own tools first, and no search path that leads to the user's code. */
export function gateEnvironment(folder: string, { root, passEnv }: RunOptions): NodeJS.ProcessEnv {
  const env = scrubEnvironment(process.env, passEnv);
  const intoFolder = (entry: string) =>
    `${entry}/`.startsWith(`${root}/`) ? folder + entry.slice(root.length) : entry;
  const entries = (list = "") => list.split(path.delimiter).filter((entry) => entry !== "");
  // A toolchain that is kept inside the project, but not carried, stays where it is.
  const tools = entries(env.PATH).map((entry) => (existsSync(intoFolder(entry)) ? intoFolder(entry) : entry));
  const virtualenv = virtualenvNames
    .map((name) => path.join(folder, name))
    .find((at) => existsSync(`${at}/pyvenv.cfg`));
  const joined = (list: string[]) => list.join(path.delimiter) || undefined;
  return {
    ...env,
    ...packageVariables(folder),
    PATH: joined([...(virtualenv ? [`${virtualenv}/bin`] : []), ...binFolders(folder), ...tools]),
    VIRTUAL_ENV: virtualenv ?? env.VIRTUAL_ENV,
    // pnpm would see that node_modules has moved, and install again.
    pnpm_config_verify_deps_before_run: "false",
    // In a new place uv would build and install the project again, which takes the network.
    UV_NO_SYNC: virtualenv || env.UV_PROJECT_ENVIRONMENT ? "1" : env.UV_NO_SYNC,
    NODE_PATH: joined(entries(env.NODE_PATH).map(intoFolder)),
    // Ahead of an editable install in an environment outside the project, which would lead to the user's files.
    PYTHONPATH: joined([...pythonRoots(folder), ...entries(env.PYTHONPATH).map(intoFolder)]),
    // Bytecode is checked by size and second, so it would outlive a quick repair of the same length.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

function binFolders(folder: string): string[] {
  const own = path.join(folder, "node_modules", ".bin");
  const isTop = existsSync(path.join(folder, ".git")) || folder === path.dirname(folder);
  return [...(existsSync(own) ? [own] : []), ...(isTop ? [] : binFolders(path.dirname(folder)))];
}

/** Where a Python package keeps its code: in `src`, or at its top. */
function pythonRoots(folder: string): string[] {
  const names = readdirSync(folder);
  const isPackaged = names.some((name) => ["pyproject.toml", "setup.py", "setup.cfg"].includes(name));
  const source = path.join(folder, "src");
  const inSource = statSync(source, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(source) : [];
  const isPython = (name: string) => name.endsWith(".py") || existsSync(path.join(source, name, "__init__.py"));
  const hasCode = isPackaged ? inSource.length > 0 : inSource.some(isPython);
  if (hasCode && !inSource.includes("__init__.py")) return [source];
  return isPackaged ? [folder] : [];
}

/** Scripts are run without their package manager, so what it would have told them is set here. */
function packageVariables(folder: string): NodeJS.ProcessEnv {
  try {
    const { name, version } = readManifest(readFileSync(path.join(folder, "package.json"), "utf8"));
    return { npm_package_name: name, npm_package_version: version, INIT_CWD: folder };
  } catch {
    // A missing or broken package.json is for the gate to trip over.
    return {};
  }
}
