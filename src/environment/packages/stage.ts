import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { quote } from "shell-quote";
import { foldersOnPath } from "../../workspace/find-program.js";
import type { Repository } from "../../workspace/git.js";
import { packageFile } from "../../workspace/package-file.js";
import { isWithin } from "../../workspace/project-path.js";
import type { Place } from "../provision.js";
import { openSandbox } from "../sandbox/open-sandbox.js";
import type { SandboxOptions } from "../sandbox/sandbox.js";
import { commandNotFound } from "../sandbox/sandbox.js";
import { toolchainReads } from "../sandbox/toolchains.js";
import { scrubEnvironment } from "../variables.js";
import type { Manifests } from "./manifests.js";
import { InstallFailure, type PackageRoot, type Stage, type StageOptions } from "./package-manager.js";
import { readAccess } from "./registries.js";
import { fetchedFolder, textOf } from "./user-folders.js";

/** For whom dependencies are installed. */
export interface Installing extends Omit<Place, "ownNetwork" | "folder"> {
  repository: Repository;
  /** The base: its registries and its managers' settings count. */
  trusted: Manifests;
  timeoutSeconds: number;
}

const shownLength = 4000;

/**
 * Fills `top` with a tree's manifests and the base's settings. A manager works there, not in the copy, so there is no
 * script, plugin or setting of the change for it to obey while it has network. `cwd` is where its commands start.
 */
export function openStage(installing: Installing, root: PackageRoot, top: string, cwd: string = root.folder): Stage {
  const { repository, trusted, confined, offline, allowNet = [], passEnv = [] } = installing;
  const { ecosystem, name } = root.manager;
  const write = (file: string, content: string | Buffer): void => {
    mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    writeFileSync(path.join(top, file), content);
  };
  for (const [file, bytes] of root.manifests.files) {
    if (!ecosystem.manifests.test(file) && !ecosystem.sources?.test(file)) continue;
    const text = bytes.toString();
    const disarmed = ecosystem.disarm?.(file, text, trusted) ?? text;
    write(file, disarmed === text ? bytes : disarmed);
  }
  for (const [file, bytes] of trusted.files) if (ecosystem.settings?.test(file)) write(file, bytes);
  mkdirSync(path.join(top, cwd), { recursive: true });

  const tools = foldersOnPath();
  const env = {
    ...scrubEnvironment(process.env),
    PATH: tools.filter((folder) => !isWithin(repository.top, folder)).join(path.delimiter),
    ...{ PYTHONPATH: undefined, NODE_PATH: undefined, NODE_ENV: undefined, VIRTUAL_ENV: undefined, NO_COLOR: "1" },
  };
  const caches = fetchedFolder(installing.root, ".");

  async function run(script: string, { variables, reads = [] }: StageOptions, reach: Reach): Promise<string> {
    const readable = [...toolchainReads({ ...env, ...variables }), packageFile("assets/packages"), ...reads];
    const sandbox = await openSandbox({ ...reach, confined, reads: readable, limits: installing.limits });
    try {
      const { timeoutSeconds, signal } = installing;
      const options = { cwd: path.join(top, cwd), timeoutSeconds, signal };
      const ended = await sandbox.run(script, { ...options, env: { ...env, ...variables, TMPDIR: sandbox.scratch } });
      const output = reach.redact(stripVTControlCharacters(ended.output)).replaceAll(`${top}/`, "").trim();
      if (ended.exitCode === 0) return output;
      const hint = ended.exitCode === commandNotFound ? `\nIs ${name} installed, and on PATH?` : "";
      const ending = ended.timedOut ? `was stopped after ${timeoutSeconds} s` : "failed";
      const isStale = root.manager.stale?.output.test(output);
      throw new InstallFailure(`${name} ${ending}:\n${output.slice(-shownLength)}${hint}`, isStale);
    } finally {
      await sandbox.close();
    }
  }

  return {
    root,
    base: trusted,
    top,
    folder: path.join(top, root.folder),
    usersTop: repository.top,
    usersFolder: path.join(repository.top, root.folder),
    confined,
    cache: (name) => fetchedFolder(installing.root, name),
    notify: (message) => installing.onNotice?.(message),
    async fetch(words, { variables, reads = [] } = {}) {
      if (offline)
        throw new InstallFailure("--offline forbids installs, so only what is already installed can be used.");
      const { addresses, files, redact, ...access } = readAccess(ecosystem, trusted, passEnv);
      const network = allowNet.includes("all") ? "all" : [...addresses, ...allowNet];
      const options = { variables: { ...access.variables, ...variables }, reads: [...files, ...reads] };
      const output = await run(quote(words), options, { network, writes: [top, caches], redact });
      const withLogins = files.filter((file) => redact(textOf(file)) !== textOf(file));
      for (const copy of findCopies(top, withLogins)) if (!trusted.files.has(path.relative(top, copy))) rmSync(copy);
      return output;
    },
    build: (script, options = {}) => run(script, options, { network: [], writes: [top], redact: (text) => text }),
  };
}

/** A manager can read the user's logins, and copies a dependency that is a folder whole, even if that is their home. */
function findCopies(folder: string, originals: readonly string[]): string[] {
  if (originals.length === 0) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return findCopies(file, originals);
    const isCopyOf = (one: string): boolean => path.basename(one) === entry.name && textOf(one) === textOf(file);
    return entry.isFile() && originals.some(isCopyOf) ? file : [];
  });
}

interface Reach extends Pick<SandboxOptions, "network" | "writes"> {
  redact(text: string): string;
}
