import { execFile } from "node:child_process";
import fs, { existsSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { cacheFolder, projectCacheFolder } from "./cache-folder.js";
import { findProtected } from "./guard-in-place.js";
import { errorCode } from "./project-path.js";

interface Confinement {
  root: string;
  /** A copy of `root`, or `root` itself. */
  folder: string;
  /** Writable too. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** Cuts the network, but for a loopback of its own, and blanks these files. */
  untrusted?: { hidden: string[] };
  /** Cuts the network alone. */
  offline?: boolean;
  /** Cuts the network, and makes the folder read-only too. */
  sealed?: boolean;
}

/** The network stays shared, so that tests reach loopback. Root keeps its capabilities unless they are dropped. */
const isolation = "--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --unshare-pid --die-with-parent --cap-drop ALL";

/** Tools that fail when they cannot write their cache. They get one per project, apart from the user's own. */
const cacheVariables = ["npm_config_cache", "YARN_CACHE_FOLDER", "PIP_CACHE_DIR", "UV_CACHE_DIR"];
const hiddenInHome = [".ssh", ".aws", ".gnupg", ".kube", ".config/gh", ".config/gcloud", ".config/specproof"];

let obstacle: Promise<string | undefined> | undefined;
let overlay: Promise<boolean> | undefined;
let announced = false;

/** Whether bubblewrap works here. If not, the first caller who listens is told why. */
export async function hasSandbox(onNotice?: (message: string) => void): Promise<boolean> {
  obstacle ??= findObstacle();
  const reason = await obstacle;
  if (reason !== undefined && onNotice !== undefined && !announced) {
    announced = true;
    onNotice(`Gates run with no sandbox, so tests can write wherever you can: ${reason}`);
  }
  return reason === undefined;
}

async function findObstacle(more: string[] = []): Promise<string | undefined> {
  if (process.platform !== "linux") return "the sandbox needs Linux";
  const probe = [...isolation.split(" "), ...more, "/bin/sh", "-c", ":"];
  return new Promise((resolve) => {
    execFile("bwrap", probe, { timeout: 10_000 }, (failure, _, stderr) => {
      if (errorCode(failure) === "ENOENT") resolve("bubblewrap is not installed");
      else resolve(failure ? stderr.trim() || "bubblewrap does not start" : undefined);
    });
  });
}

/** The arguments to put before a command, so that it can write only to the folder, its caches and a /tmp of its own. */
export async function sandboxArguments({
  root,
  folder,
  scratch,
  env,
  untrusted,
  offline,
  sealed,
}: Confinement): Promise<string[]> {
  const caches = projectCacheFolder(root, "tool-caches");
  const inPlace = folder === root;
  const isGo = ["go.mod", "go.work"].some((name) => existsSync(path.join(folder, name)));
  const goCache = isGo ? shareGoCache(env) : cacheFolder("go-build");
  const top = inPlace ? folder : checkoutTop(folder);
  const writable = [top, scratch, caches, goCache];
  const readOnly = inPlace ? findProtected(root).map((name) => path.join(root, name)) : [];
  // A folder that is a mount point cannot be renamed to make room for another.
  const pinned = new Set(readOnly.map((file) => path.dirname(file)).filter((parent) => parent !== root));
  const hidden = hiddenInHome.map((name) => path.join(homedir(), name)).filter(existsSync);
  const needed = [root, homedir(), ...Object.values({ ...env, TMPDIR: "" }).flatMap((value = "") => value.split(":"))];
  const underTmp = new Set(needed.flatMap((file) => /^\/tmp\/[^/]+/.exec(file) ?? []));
  return [
    // By its full path, since the command's PATH starts with the project's own folders.
    findProgram("bwrap"),
    ...isolation.split(" "),
    ...[...underTmp].flatMap((file) => ["--ro-bind-try", file, file]),
    ...(await privateHome()),
    ...(inPlace ? [] : ["--ro-bind", root, root]),
    ...hidden.flatMap((file) => ["--tmpfs", realpathSync(file)]),
    ...[...writable, ...[...pinned].filter((file) => realpathSync(file) === file)].flatMap((file) => [
      "--bind",
      file,
      file,
    ]),
    ...readOnly.filter(existsSync).flatMap((file) => ["--ro-bind", realpathSync(file), realpathSync(file)]),
    ...(sealed ? ["--ro-bind", top, top] : []),
    ...(untrusted || offline || sealed ? ["--unshare-net"] : []),
    ...(untrusted?.hidden ?? []).flatMap((file) => ["--ro-bind", "/dev/null", realpathSync(file)]),
    ...cacheVariables.flatMap((name) => ["--setenv", name, path.join(caches, name.toLowerCase())]),
    ...["--setenv", "GOCACHE", goCache, "--setenv", "SPECPROOF_TOOL_CACHE", caches],
    ...["--setenv", "TMPDIR", "/tmp", "--chdir", folder, "--"],
  ];
}

/** The user's home, with writes that only this one command sees. An overlay needs bubblewrap 0.10 and Linux 5.11. */
async function privateHome(): Promise<string[]> {
  const home = existsSync(homedir()) ? realpathSync(homedir()) : "/";
  if (home === "/" || home === "/tmp") return [];
  const overlaid = ["--overlay-src", home, "--tmp-overlay", home];
  overlay ??= findObstacle(overlaid).then((reason) => reason === undefined);
  return (await overlay) ? overlaid : openFolder(home, [".cache", ".config", ".local"]);
}

/** A folder in which new entries can be made, privately. Those that it has stay read-only, but for the `deeper` ones. */
function openFolder(folder: string, deeper: readonly string[] = []): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isSymbolicLink()) return ["--symlink", readlinkSync(file), file];
    return entry.isDirectory() && deeper.includes(entry.name) ? openFolder(file) : ["--ro-bind-try", file, file];
  });
  return ["--tmpfs", folder, ...entries];
}

/** The top of the copy that holds `folder`. It is known by its borrowed objects, so no other repository is taken for it. */
function checkoutTop(folder: string): string {
  for (let top = folder; top !== path.dirname(top); top = path.dirname(top)) {
    if (existsSync(path.join(top, ".git/objects/info/alternates"))) return top;
  }
  return folder;
}

function findProgram(name: string): string {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.resolve(folder, name));
  return candidates.find(existsSync) ?? name;
}

const maxSeedBytes = 512 * 2 ** 20;

/**
 * The build cache of all sandboxed Go runs. An empty one means compiling the standard library, so it starts as a copy
 * of what the user's own cache used last.
 */
function shareGoCache(env: NodeJS.ProcessEnv): string {
  const shared = cacheFolder("go-build");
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
