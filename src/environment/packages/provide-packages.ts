import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { packageFile } from "../../workspace/package-file.js";
import { virtualenvIn } from "../../workspace/virtualenv.js";
import { provideBrowsers } from "../browsers.js";
import type { Place, Provision } from "../provision.js";
import { ecosystems } from "./index.js";
import { jvmManifests, provideJvm } from "./jvm.js";
import { parseTable, readOwnFile, stringsOf } from "./manifests.js";
import type { Ecosystem } from "./package-manager.js";
import { namesIn, toolCache } from "./user-folders.js";

/** Tools that fail when they cannot write their cache. They get one per project, apart from the user's own. */
const cacheVariables = ["npm_config_cache", "YARN_CACHE_FOLDER", "PIP_CACHE_DIR", "UV_CACHE_DIR"];
const unsearched = /^(\.|(node_modules|venv|env|target|vendor|dist|build|__pycache__|testdata|fixtures)$)/;
const maxDepth = 4;

/** The caches that a project's tools read and write. With `all`, also those of languages that it does not use yet. */
export async function providePackages(place: Place, all = false): Promise<Provision> {
  const { root, folder, confined } = place;
  const files = listShallow(folder);
  const provisions = ecosystems.flatMap((ecosystem) => {
    const folders = packageFolders(folder, ecosystem, files);
    return folders.length > 0 || all ? ecosystem.provide(place, folders) : [];
  });
  if (files.some((file) => jvmManifests.test(path.basename(file)))) provisions.push(provideJvm(place));
  const mayBrowse = all || files.some((file) => declaresPlaywright(folder, file));
  const browsers = await provideBrowsers(mayBrowse);
  provisions.push(browsers);
  const caches = toolCache(root);
  const own = confined ? cacheVariables.map((name) => [name, path.join(caches, name.toLowerCase())]) : [];
  return {
    reads: provisions.flatMap(({ reads = [] }) => reads),
    writes: [caches, ...(browsers.writes ?? [])],
    close: browsers.close ?? (async () => {}),
    variables: Object.assign(Object.fromEntries(own), ...provisions.map(({ variables }) => variables)),
  };
}

function declaresPlaywright(folder: string, file: string): boolean {
  const isManifest =
    /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|Pipfile|conftest\.py)$|requirements.*\.txt$/.test(file);
  return isManifest && readOwnFile(folder, file)?.includes("playwright") === true;
}

/** The folders of a project that hold a package of this ecosystem. */
export function packageFolders(folder: string, ecosystem: Ecosystem, files: string[] = listShallow(folder)): string[] {
  return [...new Set(files.flatMap((file) => ecosystem.folderOf(file) ?? []))];
}

function listShallow(top: string, folder = ".", depth: number = maxDepth): string[] {
  const place = path.join(top, folder);
  return (namesIn(place).length > 0 ? readdirSync(place, { withFileTypes: true }) : []).flatMap((entry) => {
    const file = path.posix.join(folder, entry.name);
    if (!entry.isDirectory()) return file;
    return depth > 0 && !unsearched.test(entry.name) ? listShallow(top, file, depth - 1) : [];
  });
}

/** The variables of a command that runs in `folder`: its own tools come first, then those of the folders above it. */
export function folderVariables(folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const above = foldersUpFrom(folder);
  const virtualenv = above.map(virtualenvIn).find(Boolean);
  const tools = [
    ...(virtualenv ? [`${virtualenv}/bin`] : []),
    ...above.map((one) => `${one}/node_modules/.bin`).filter(existsSync),
  ];
  const installs = env.SPECPROOF_INSTALLS;
  const joined = (...list: (string | undefined)[]): string | undefined =>
    list.filter(Boolean).join(path.delimiter) || undefined;
  return {
    ...env,
    ...packageVariables(folder),
    PATH: installs ? joined(`${installs}/bin`, ...tools, ...toolsBelow(folder), env.PATH) : joined(...tools, env.PATH),
    VIRTUAL_ENV: virtualenv ?? env.VIRTUAL_ENV,
    // In a new place uv would build and install the project again, which takes the network.
    UV_NO_SYNC: virtualenv || env.UV_PROJECT_ENVIRONMENT ? "1" : env.UV_NO_SYNC,
    // Ahead of an editable install in an environment outside the project, which would lead to the user's files.
    PYTHONPATH: joined(installs && packageFile("assets/packages/shadow"), ...pythonRoots(folder), env.PYTHONPATH),
    // Bytecode is checked by size and second, so it would outlive a quick repair of the same length.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

/** To the top of the repository. Outside one, a virtualenv further up is not the project's. */
function foldersUpFrom(folder: string): string[] {
  const folders = [folder];
  for (let top = folder; !existsSync(path.join(top, ".git")); top = path.dirname(top)) {
    if (top === path.dirname(top)) return [folder];
    folders.push(path.dirname(top));
  }
  return folders;
}

/** For `cd backend && pytest`, also where the same command has just installed it. */
function toolsBelow(folder: string): string[] {
  const files = listShallow(folder, ".", 2);
  const homes = [".", ...ecosystems.flatMap((ecosystem) => packageFolders(folder, ecosystem, files))];
  return [...new Set(homes)]
    .map((home) => path.join(folder, home))
    .flatMap((home) => [`${virtualenvIn(home) ?? `${home}/.venv`}/bin`, `${home}/node_modules/.bin`]);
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
  const text = readOwnFile(folder, "package.json")?.toString();
  if (text === undefined) return {};
  const { name, version } = parseTable("package.json", text);
  return { npm_package_name: stringsOf([name])[0], npm_package_version: stringsOf([version])[0], INIT_CWD: folder };
}
