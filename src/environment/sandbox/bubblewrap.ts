import { execFile } from "node:child_process";
import fs from "node:fs";
import { homedir, hostname } from "node:os";
import path from "node:path";
import { isLoopback } from "../../formats/settings/network-address.js";
import { findProgram } from "../../workspace/find-program.js";
import { errorCode, isWithin } from "../../workspace/project-path.js";
import type { Route } from "./routes.js";
import type { SandboxOptions } from "./sandbox.js";
import { supervisorFile } from "./supervise.js";
import { systemFolders, toolchainReads } from "./toolchains.js";

/** PostgreSQL refuses root, and so do many installers. */
const [uid, gid] = [process.getuid?.() || 1000, process.getgid?.() || 1000];
const isolation = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--die-with-parent"],
  ...["--cap-drop", "ALL", "--uid", `${uid}`, "--gid", `${gid}`, "--dev", "/dev", "--proc", "/proc"],
];

export interface Obstacle {
  reason: string;
  fix: string;
}

const obstacles = new Map<string, Promise<Obstacle | undefined>>();

/** Why no sandbox works here, and how to mend that on this system. */
export function findObstacle(): Promise<Obstacle | undefined> {
  const program = findBubblewrap();
  const obstacle = obstacles.get(program) ?? tryBubblewrap(program);
  obstacles.set(program, obstacle);
  return obstacle;
}

async function tryBubblewrap(program: string): Promise<Obstacle | undefined> {
  if (process.platform !== "linux")
    return { reason: "the sandbox needs Linux", fix: "work in a Linux virtual machine, such as Lima's or WSL" };
  const probe = ["--ro-bind", "/", "/", ...isolation, "--unshare-net", "/bin/sh", "-c", ":"];
  return new Promise((resolve) => {
    execFile(program, probe, { timeout: 10_000 }, (failure, _, stderr) => {
      const install = "install it: `sudo apt-get install bubblewrap`, or your system's like";
      if (errorCode(failure) === "ENOENT") resolve({ reason: "bubblewrap is not installed", fix: install });
      else resolve(failure ? { reason: stderr.trim() || "bubblewrap does not start", fix: fixRefusal() } : undefined);
    });
  });
}

function fixRefusal(): string {
  const restriction = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  if (["/.dockerenv", "/run/.containerenv"].some(fs.existsSync))
    return "start this container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`";
  if (fs.existsSync(restriction) && fs.readFileSync(restriction, "utf8").trim() === "1")
    return "have AppArmor allow bubblewrap: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`";
  return "allow user namespaces: `sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`";
}

const findBubblewrap = (): string => findProgram("bwrap") ?? "/usr/bin/bwrap";

/** What `file` is inside. It is read-only unless it says otherwise, and with no source it is an empty folder. */
interface Mount {
  file: string;
  source?: string;
  writable?: boolean;
}

/** The words to put before a command. Nothing exists inside but what is mounted here; `folder` holds our own part. */
export function bubblewrapArguments(options: SandboxOptions, routes: readonly Route[], folder: string): string[] {
  const { reads, writes, covers = [], network, hostNames = [] } = options;
  const ownFolder = (name: string, file: string): Mount => {
    fs.mkdirSync(path.join(folder, name), { recursive: true });
    return { file, source: path.join(folder, name), writable: true };
  };
  const ownFile = (file: string, ...lines: string[]): Mount[] => {
    const source = path.join(folder, path.basename(file));
    fs.writeFileSync(source, `${lines.join("\n")}\n`);
    return fs.existsSync(file) ? [{ file: fs.realpathSync(file), source }] : [];
  };
  const [home, name] = [homedir(), process.env.USER?.replace(/^root$/, "") || "user"];
  const names = routes.filter(({ host, inside }) => host !== inside).map(({ host, inside }) => `${inside} ${host}`);
  const hosts = [...new Set(names), `127.0.0.1 localhost ${[hostname(), ...hostNames].join(" ")}`, "::1 ip6-localhost"];
  const fixed: Mount[] = [
    ...["/tmp", "/var/tmp"].map((file) => ownFolder("tmp", file)),
    ...(home === "/" ? [] : spellings(home, true).map((file) => ownFolder("home", file))),
    ...ownFile("/etc/passwd", "root:x:0:0::/root:/bin/sh", `${name}:x:${uid}:${gid}::${home}:/bin/sh`),
    ...ownFile("/etc/group", "root:x:0:", `${name}:x:${gid}:`),
    ...(network === "all" ? [] : ownFile("/etc/hosts", ...hosts)),
    ...writes.flatMap((file) => spellings(file)).map((file) => ({ file, source: file, writable: true })),
    ...[...rootsOwnFiles(), ...covers],
  ];
  const ours = [supervisorFile, ...toolchainReads({ PATH: path.dirname(process.execPath) })];
  const wanted = [...systemFolders, ...ours, ...(network === "all" ? ["/etc/resolv.conf"] : []), ...reads];
  return [
    ...networkLayer(routes),
    findBubblewrap(),
    ...isolation,
    ...(network === "all" || needsNetworkLayer(routes) ? [] : ["--unshare-net"]),
    ...withReads(fixed, wanted).flatMap(mountArguments),
    ...["--remount-ro", "/", "--"],
  ];
}

/** A path as it is given and as it really is, if it exists. */
function spellings(file: string, evenIfAbsent = false): string[] {
  return fs.existsSync(file) ? [...new Set([fs.realpathSync(file), file])] : evenIfAbsent ? [file] : [];
}

/** Outermost first, less the reads that a folder above them already shows. */
function withReads(fixed: readonly Mount[], reads: readonly string[]): Mount[] {
  const wanted = new Set(reads.flatMap((file) => spellings(file)).map((file): Mount => ({ file, source: file })));
  const mounts: Mount[] = [];
  for (const mount of [...fixed, ...wanted].sort((a, b) => a.file.length - b.file.length)) {
    const above = mounts.findLast(({ file }) => isWithin(file, mount.file));
    const isShown = above !== undefined && above.source === above.file;
    const isLink = above !== undefined && mount.source === mount.file && fs.realpathSync(mount.file) !== mount.file;
    const hidesNothing = mount.source === undefined && !isShown;
    if (!hidesNothing && !(isShown && (wanted.has(mount) || isLink))) mounts.push(mount);
  }
  return mounts;
}

function mountArguments({ file, source, writable }: Mount): string[] {
  return source === undefined ? ["--tmpfs", file] : [writable ? "--bind" : "--ro-bind", source, file];
}

let rootsOwn: Mount[] | undefined;

/** Inside, root's files are the user's own. So when root runs us, what only root may read in /etc is covered. */
function rootsOwnFiles(): Mount[] {
  const find = (folder: string, depth: number): Mount[] =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry): Mount[] => {
      const file = path.join(folder, entry.name);
      if (!entry.isFile() && !entry.isDirectory()) return [];
      const isPublic = ((fs.statSync(file, { throwIfNoEntry: false })?.mode ?? 0o004) & 0o004) !== 0;
      if (!isPublic) return [{ file, source: entry.isFile() ? "/dev/null" : undefined }];
      return entry.isDirectory() && depth > 0 ? find(file, depth - 1) : [];
    });
  rootsOwn ??= process.getuid?.() === 0 ? find("/etc", 1) : [];
  return rootsOwn;
}

const isForeign = ({ inside }: Route): boolean => !isLoopback(inside);
const needsNetworkLayer = (routes: readonly Route[]): boolean =>
  routes.some((one) => one.port < 1024 || isForeign(one));

/** Listening on a low port or a foreign address takes a network that was set up with rights, which nothing inside has. */
function networkLayer(routes: readonly Route[]): string[] {
  if (!needsNetworkLayer(routes)) return [];
  const steps = [
    "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start",
    ...routes.filter(isForeign).map(({ inside }) => `PATH="$PATH:/usr/sbin:/sbin" ip address add ${inside} dev lo`),
    'exec "$@"',
  ];
  const rights = ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"];
  const layer = ["--dev-bind", "/", "/", ...rights, "--unshare-net", "--die-with-parent"];
  return [findBubblewrap(), ...layer, "/bin/sh", "-c", [...new Set(steps)].join("; "), "sh"];
}
