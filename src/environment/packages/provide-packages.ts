import fs, { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { virtualenvNames } from "../../workspace/carry-files.js";
import { errorCode } from "../../workspace/project-path.js";
import type { Place, Provision } from "../provision.js";

/** Tools that fail when they cannot write their cache. They get one per project, apart from the user's own. */
const cacheVariables = ["npm_config_cache", "YARN_CACHE_FOLDER", "PIP_CACHE_DIR", "UV_CACHE_DIR"];
const usersCaches = ["go/pkg/mod", ".cargo/registry", ".cargo/git", ".m2/repository", ".cache/ms-playwright"];

export async function providePackages({ root, folder, confined }: Place): Promise<Provision> {
  if (!confined) return {};
  const caches = projectCacheFolder(root, "tool-caches");
  const isGo = ["go.mod", "go.work"].some((name) => existsSync(path.join(folder, name)));
  const goCache = isGo ? shareGoCache(root, process.env) : projectCacheFolder(root, "go-build");
  const own = Object.fromEntries(cacheVariables.map((name) => [name, path.join(caches, name.toLowerCase())]));
  return {
    reads: usersCaches.map((name) => path.join(homedir(), name)),
    writes: [caches, goCache],
    variables: { ...own, GOCACHE: goCache, SPECPROOF_TOOL_CACHE: caches },
  };
}

/** The variables of a command that runs in `folder`: its own tools come first. */
export function folderVariables(folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const virtualenv = virtualenvNames
    .map((name) => path.join(folder, name))
    .find((at) => existsSync(`${at}/pyvenv.cfg`));
  const joined = (list: (string | undefined)[]) => list.filter(Boolean).join(path.delimiter) || undefined;
  return {
    ...env,
    ...packageVariables(folder),
    PATH: joined([...(virtualenv ? [`${virtualenv}/bin`] : []), ...binFolders(folder), env.PATH]),
    VIRTUAL_ENV: virtualenv ?? env.VIRTUAL_ENV,
    // pnpm would see that node_modules has moved, and install again.
    pnpm_config_verify_deps_before_run: "false",
    // In a new place uv would build and install the project again, which takes the network.
    UV_NO_SYNC: virtualenv || env.UV_PROJECT_ENVIRONMENT ? "1" : env.UV_NO_SYNC,
    // Ahead of an editable install in an environment outside the project, which would lead to the user's files.
    PYTHONPATH: joined([...pythonRoots(folder), env.PYTHONPATH]),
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
    const { name, version } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    return { npm_package_name: name, npm_package_version: version, INIT_CWD: folder };
  } catch {
    // A missing or broken package.json is for the gate to trip over.
    return {};
  }
}

const maxSeedBytes = 512 * 2 ** 20;

/**
 * The build cache of all sandboxed Go runs. An empty one means compiling the standard library, so it starts as a copy
 * of what the user's own cache used last.
 */
function shareGoCache(root: string, env: NodeJS.ProcessEnv): string {
  const shared = projectCacheFolder(root, "go-build");
  if (fs.readdirSync(shared).length > 0) return shared;
  const own = env.GOCACHE || path.join(env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "go-build");
  try {
    let room = maxSeedBytes;
    for (const { name, size } of entriesByUse(own)) {
      room -= size;
      if (room < 0) break;
      const target = path.join(shared, name);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      // Never over a file or through a link that a sandboxed run has put there meanwhile.
      if (fs.realpathSync(path.dirname(target)) !== path.dirname(target)) break;
      fs.copyFileSync(path.join(own, name), target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    }
  } catch (thrown) {
    // The seed only saves time: Go checks each entry, and builds what is missing.
    if (errorCode(thrown) === undefined) throw thrown;
  }
  return shared;
}

function entriesByUse(cache: string): { name: string; size: number }[] {
  return fs
    .readdirSync(cache, { recursive: true, encoding: "utf8" })
    .filter((name) => /^[\da-f]{2}\/[\da-f]+-[ad]$/.test(name))
    .flatMap((name) => {
      const stats = fs.statSync(path.join(cache, name));
      return stats.isFile() ? [{ name, size: stats.size, used: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.used - a.used);
}
