import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../../workspace/project-path.js";
import { readOwnFile } from "./manifests.js";
import { checkArguments, type Ecosystem, type PackageManager, type Stage } from "./package-manager.js";
import { fetchedFolder, inCache, inConfig, inHome, namesIn, textOf, toolCache } from "./user-folders.js";

const maxSeedBytes = 512 * 2 ** 20;
const defaultProxy = "https://proxy.golang.org";

const modules: Ecosystem = {
  manifests: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  sources: /\.go$/,
  registries: {
    // The default proxy hands large modules on to the last.
    defaults: [defaultProxy, "https://sum.golang.org", "https://storage.googleapis.com"],
    files: () => [...settingsFiles(), process.env.NETRC ?? inHome(".netrc")],
    variables: /^GO(PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY|INSECURE|ENV)$/,
  },
  folderOf: (file) => (path.posix.basename(file) === "go.mod" ? path.posix.dirname(file) : undefined),
  needs({ manifests, folder }) {
    const isVendored = manifests.paths.includes(path.posix.join(folder, "vendor/modules.txt"));
    return isVendored ? [] : requiredBy(manifests.text(folder, "go.mod"), manifests.text(folder, "go.sum"));
  },
  isInCache: true,
  installedIn: () => [],
  commands: /\bgo\b/,
  isLacking: (output) => output.includes("GOPROXY=off"),
  isInstalled: usersCacheServes,
  provide({ root, folder, confined }, folders) {
    const fetched = fetchedFolder(root, "go");
    // Only the sandbox keeps Go from the user's own build cache.
    const builds = confined && toolCache(root, "go-build");
    const own = {
      ...{ GOMODCACHE: fetched, GOPROXY: "off" },
      ...(builds && { GOCACHE: folders.length === 0 ? builds : seededBuildCache(builds) }),
    };
    if (folders.length === 0) return { reads: [fetched], variables: own };
    const isUsers = namesIn(fetched).length === 0 || folders.every((one) => usersCacheServes(path.join(folder, one)));
    return {
      reads: [usersCache(), fetched],
      variables: {
        ...own,
        ...(isUsers && fs.existsSync(usersCache()) && { GOMODCACHE: usersCache() }),
        GOFLAGS: setting("GOFLAGS"),
      },
    };
  },
};

export const go: PackageManager = {
  name: "go",
  ecosystem: modules,
  programs: ["go"],
  lockfiles: ["go.sum"],
  folderOption: /^-C$/,
  interpret(args) {
    const [verb = "", second = ""] = args;
    if (verb === "get" || (verb === "mod" && /^(tidy|download)$/.test(second)))
      return { lock: checkArguments(args, /^-(u|t|v|e|x|go|compat|tool)$/) };
    return /^(build|test|run|vet|list|mod|generate|tool|doc|env)$/.test(verb)
      ? { isPlain: true, thenRuns: true }
      : undefined;
  },
  lock: run,
  relock: "go mod tidy",
  install: (stage) => run(stage, ["mod", "download"]),
};

/** Go runs no module's code as it fetches. The user's own cache is asked first. */
async function run(stage: Stage, args: string[]): Promise<void> {
  const users = path.join(usersCache(), "cache/download");
  // It also lists the versions that it holds, which would pass for the latest.
  const local = args[1] === "download" ? [`file://${encodeURI(users)}`] : [];
  const variables = {
    GOMODCACHE: stage.cache("go"),
    GOPROXY: [...local, setting("GOPROXY") ?? `${defaultProxy},direct`].join(","),
    GOFLAGS: "-modcacherw",
  };
  await stage.fetch(["go", ...args], { variables, reads: [users] });
}

const settingsFiles = (): string[] => (process.env.GOENV ? [process.env.GOENV] : inConfig("go/env"));

function setting(name: string): string | undefined {
  return process.env[name] || new RegExp(`^${name}=(.+)`, "m").exec(settingsFiles().map(textOf).join("\n"))?.[1];
}

function usersCache(): string {
  return setting("GOMODCACHE") ?? path.join(setting("GOPATH")?.split(path.delimiter)[0] ?? inHome("go"), "pkg/mod");
}

/** The modules whose code a build may need, as `path@version`. */
function requiredBy(manifest: string, sums: string): string[] {
  const summed = [...sums.matchAll(/^(\S+) (v[^\s/]+) /gm)];
  return summed
    .filter(([, name, version]) => manifest.includes(`${name} ${version}`))
    .map(([, name, version]) => `${name}@${version}`);
}

function usersCacheServes(folder: string): boolean {
  const [manifest = "", sums = ""] = ["go.mod", "go.sum"].map((name) => readOwnFile(folder, name)?.toString());
  const cache = usersCache();
  const escaped = (name: string): string => name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  return requiredBy(manifest, sums).every((name) => fs.existsSync(path.join(cache, escaped(name))));
}

/** An empty build cache means compiling the standard library, so it starts as a copy of what the user's used last. */
function seededBuildCache(cache: string): string {
  if (namesIn(cache).length > 0) return cache;
  const users = setting("GOCACHE") ?? inCache("go-build").find(fs.existsSync);
  try {
    let room = maxSeedBytes;
    for (const { name, size } of users ? entriesByUse(users) : []) {
      room -= size;
      if (room < 0) break;
      const target = path.join(cache, name);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      // Never over a file or through a link that a sandboxed run has put there meanwhile.
      if (fs.realpathSync(path.dirname(target)) !== path.dirname(target)) break;
      fs.copyFileSync(path.join(users ?? "", name), target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    }
  } catch (thrown) {
    // The seed only saves time: Go checks each entry, and builds what is missing.
    if (errorCode(thrown) === undefined) throw thrown;
  }
  return cache;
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
