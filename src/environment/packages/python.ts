import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { findProgram } from "../../workspace/find-program.js";
import { removeIfEmpty } from "../../workspace/lock.js";
import { mirrorPath } from "../../workspace/mirror-path.js";
import { packageFile } from "../../workspace/package-file.js";
import { pathInside } from "../../workspace/project-path.js";
import { virtualenvIn, virtualenvsIn } from "../../workspace/virtualenv.js";
import { listOf, type Manifests, parseTable, stringsOf, tableOf, valueAt } from "./manifests.js";
import { type Ecosystem, InstallFailure, type PackageRoot, type Stage } from "./package-manager.js";
import { indexLogins } from "./python-logins.js";
import { withoutLogins } from "./registries.js";
import { fetchedFolder, inCache, inConfig, inHome, namesIn, textOf } from "./user-folders.js";

const requirementsFile = /(^|\/)(requirements\/[^/]+|[^/]*(requirements|constraints)[^/]*)\.txt$/;
const lockedKeys = [
  ...["project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv"],
  ...["dependencies", "dev-dependencies", "group"].map((key) => `tool.poetry.${key}`),
];
/** The optional dependencies that a project's checks need. */
export const forChecks = /^(dev|develop(ment)?|local|tests?|testing|lint|typing|ci)$/;

/**
 * What uv, Poetry and pip share. Each says which packages are needed. Those are downloaded, and then installed with
 * no network, since building one runs its code.
 */
export const python: Ecosystem = {
  manifests: new RegExp(`(^|/)(pyproject\\.toml|(uv|poetry)\\.lock)$|${requirementsFile.source}`),
  settings: /(^|\/)(uv|poetry)\.toml$/,
  registries: {
    defaults: ["https://pypi.org", "https://files.pythonhosted.org"],
    files: () => [
      ...[
        process.env.PIP_CONFIG_FILE ?? [],
        process.env.UV_CONFIG_FILE ?? [],
        "/etc/pip.conf",
        "/etc/uv/uv.toml",
      ].flat(),
      ...[process.env.NETRC ?? inHome(".netrc"), inHome(".pip/pip.conf")],
      ...["pip/pip.conf", "uv/uv.toml", "pypoetry/config.toml", "pypoetry/auth.toml"].flatMap(inConfig),
    ],
    variables:
      /^(PIP_(\w*INDEX_URL|CERT|CLIENT_CERT|TRUSTED_HOST|PROXY|CONFIG_FILE)|UV_(\w*INDEX\w*|\w*_TLS|CONFIG_FILE)|POETRY_(HTTP_BASIC|CERTIFICATES)_\w+)$/,
  },
  folderOf(file) {
    const isManifest = path.posix.basename(file) === "pyproject.toml" || requirementsFile.test(file);
    return isManifest ? path.posix.dirname(file.replace(/(^|\/)requirements\/(?=[^/]+$)/, "$1")) : undefined;
  },
  members(manifests, folder) {
    const { members, exclude } = tableOf(valueAt(manifests.table(folder, "pyproject.toml"), "tool.uv.workspace"));
    return [...stringsOf(members), ...stringsOf(exclude).map((glob) => `!${glob}`)];
  },
  needs({ manager, manifests, folder, members }) {
    if (manager.addsToUsers) return listedRequirements(manifests, folder);
    const values = [folder, ...members].flatMap((one) =>
      lockedKeys.map((key) => valueAt(manifests.table(one, "pyproject.toml"), key)),
    );
    return values.flatMap((value) => (value ? JSON.stringify(value) : []));
  },
  installedIn: virtualenvsIn,
  commands: /\b(uv|poetry|python3?|pytest)\b/,
  isLacking(output, { manifests }) {
    const isOwn = (name: string): boolean =>
      manifests.paths.some((file) => `/${file}`.replace(/\.py$/, "/").includes(`/${name}/`));
    const missing = [...output.matchAll(/No module named '?(\w+)/g)];
    return missing.some(([, name = ""]) => !isOwn(name)) || /: (command )?not found$|Failed to spawn/m.test(output);
  },
  isInstalled: (folder) => usersVirtualenv(folder) !== undefined,
  rearm: withoutLogins,
  borrow(usersFolder, folder) {
    const [target, link] = [poetryVirtualenv(usersFolder), path.join(folder, ".venv")];
    if (target && !virtualenvIn(folder) && !lstatSync(link, { throwIfNoEntry: false })) symlinkSync(target, link);
  },
  finish: (root, site) =>
    ownPackages(root).map((folder) => {
      const own = path.posix.relative(root.folder, folder) || ".";
      // Most tests need only the code, which PYTHONPATH gives them.
      return `${installScript(fetchedFolder(site.root, "wheels"), ["--no-deps", "-e", own])} >/dev/null 2>&1 || :`;
    }),
  provide({ root }, folders) {
    const virtualenvs = [".", ...folders].flatMap((folder) => usersVirtualenv(path.join(root, folder)) ?? []);
    const outside = folders.flatMap((folder) => poetryVirtualenv(path.join(root, folder)) ?? []);
    return {
      reads: [fetchedFolder(root, "wheels"), ...outside, ...virtualenvs.flatMap(interpreterReads)],
    };
  },
};

/** What a folder with no lockfile asks for, each as pip takes it. */
function listedRequirements(manifests: Manifests, folder: string): string[] {
  const isForChecks = (file: string): boolean =>
    path.posix
      .basename(file, ".txt")
      .split(/[-_.]/)
      .every((word) => forChecks.test(word) || /^(requirements|base|common)$/.test(word));
  const files = [...manifests.files.keys()].filter(
    (file) => requirementsFile.test(file) && python.folderOf(file) === folder && isForChecks(file),
  );
  const listed = files.flatMap((file) => requirementsIn(manifests, file));
  return [...new Set([...listed, ...projectRequirements(manifests, folder, (name) => forChecks.test(name))])];
}

/** The packages that a requirements file names, with those of the files that it includes. Options are left out. */
export function requirementsIn(manifests: Manifests, file: string, seen: string[] = []): string[] {
  if (seen.includes(file)) return [];
  const lines = manifests
    .text(file)
    .replace(/\\\r?\n/g, " ")
    .split("\n");
  return lines.flatMap((raw) => {
    const line = raw.replace(/(^|\s)#.*|\s--(hash|config-settings)\b.*/s, "").trim();
    const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];
    if (included) return requirementsIn(manifests, path.posix.join(file, "..", included), [...seen, file]);
    return /^\w/.test(line) ? line : [];
  });
}

export function projectRequirements(
  manifests: Manifests,
  folder: string,
  isChosen: (name: string) => boolean,
): string[] {
  const project = manifests.table(folder, "pyproject.toml");
  const optional = ["project.optional-dependencies", "dependency-groups"].flatMap((key) =>
    Object.entries(tableOf(valueAt(project, key))).flatMap(([name, list]) => (isChosen(name) ? stringsOf(list) : [])),
  );
  const own = `${valueAt(project, "project.name")}[`;
  return [...stringsOf(valueAt(project, "project.dependencies")), ...optional].filter((one) => !one.startsWith(own));
}

/** The folders that hold a package of the project's own. */
function ownPackages({ manifests, folder, members }: PackageRoot): string[] {
  return [folder, ...members].filter((one) => {
    const project = manifests.table(one, "pyproject.toml");
    const modes = ["tool.poetry.package-mode", "tool.uv.package"].map((key) => valueAt(project, key));
    return project["build-system"] !== undefined && !modes.includes(false);
  });
}

export function usersVirtualenv(folder: string): string | undefined {
  const active = process.env.VIRTUAL_ENV;
  return virtualenvIn(folder) ?? poetryVirtualenv(folder) ?? (active && existsSync(active) ? active : undefined);
}

/** Poetry keeps a project's virtualenv in its cache, under a hash of the project's path. */
function poetryVirtualenv(folder: string): string | undefined {
  if (!existsSync(path.join(folder, "pyproject.toml"))) return undefined;
  const settings = parseTable(".toml", inConfig("pypoetry/config.toml").map(textOf).join(""));
  const caches = [...stringsOf([process.env.POETRY_CACHE_DIR, settings["cache-dir"]]), ...inCache("pypoetry")];
  const chosen = stringsOf([process.env.POETRY_VIRTUALENVS_PATH, valueAt(settings, "virtualenvs.path")]);
  const hash = createHash("sha256").update(realpathSync(folder)).digest("base64url").slice(0, 8);
  for (const home of [...chosen, ...caches.map((cache) => path.join(cache, "virtualenvs"))]) {
    const names = namesIn(home).filter((name) => name.includes(`-${hash}-py`));
    const used = Object.entries(parseTable(".toml", textOf(path.join(home, "envs.toml"))));
    const name =
      used.map(([stem, one]) => `${stem}-py${tableOf(one).minor}`).find((one) => names.includes(one)) ?? names.at(-1);
    if (name !== undefined) return path.join(home, name);
  }
  return undefined;
}

/** The interpreter that a virtualenv was made from. Unlike the virtualenv's own, it runs no package's code as it starts. */
function baseInterpreter(virtualenv: string): string | undefined {
  const program = path.join(virtualenv, "bin/python");
  return existsSync(program) && lstatSync(program).isSymbolicLink() ? realpathSync(program) : undefined;
}

function interpreterReads(virtualenv: string): string[] {
  const home = /^home = (.+)\/bin$/m.exec(textOf(path.join(virtualenv, "pyvenv.cfg")))?.[1];
  const program = baseInterpreter(virtualenv);
  const prefixes = [home ?? [], program ? path.resolve(program, "../..") : []].flat();
  return prefixes.flatMap((prefix) => {
    // Conda's brings its own time zones and certificates. Under another prefix, such as ~/.local, share is private.
    const data = existsSync(path.join(prefix, "conda-meta")) ? ["share", "ssl"] : [];
    return ["bin", "lib", "lib64", "include", ...data].map((name) => path.join(prefix, name));
  });
}

export interface Interpreter {
  program: string;
  reads: string[];
}

/** The Python that the user's virtualenv has, else the one on PATH. */
export function interpreterFor({ usersFolder }: Stage): Interpreter {
  const virtualenv = usersVirtualenv(usersFolder);
  const program = virtualenv && baseInterpreter(virtualenv);
  return program ? { program, reads: interpreterReads(virtualenv) } : { program: "python3", reads: [] };
}

/**
 * An empty virtualenv in which nothing can be built. To resolve a package that does not declare its dependencies, a
 * manager would run its setup.py, and would do so with network.
 */
export async function barrenVirtualenv(stage: Stage, { program, reads }: Interpreter): Promise<string> {
  const folder = path.join(stage.top, ".barren/venv");
  const guard = quote([packageFile("assets/packages/no-builds/sitecustomize.py")]);
  const script = `${quote([program, "-I", "-m", "venv", "--without-pip", folder])} && cd ${quote([folder])}/lib/*/site-packages`;
  await stage.build(`${script} && cp ${guard} no_builds.py && echo 'import no_builds' >no_builds.pth`, { reads });
  return folder;
}

interface Download {
  requirements: string[];
  /** They are all that is needed, each at its locked version. */
  isComplete?: boolean;
  /** Besides the indexes that pip is configured with. */
  indexes?: string[];
}

/** Puts packages, and what it takes to build them and the project's own, in the project's folder of wheels. */
export async function downloadWheels(stage: Stage, { program, reads }: Interpreter, download: Download): Promise<void> {
  const { manifests, lockfile = "" } = stage.root;
  const refused = download.requirements.find((one) => !/^[\w.-]+(\[[^\]]*\])?[^@/]*$/.test(one));
  if (refused)
    throw new InstallFailure(`${refused} cannot be installed here. Name a package of the index, and its version.`);
  const tools = ownPackages(stage.root).flatMap((folder) => [
    ...stringsOf(valueAt(manifests.table(folder, "pyproject.toml"), "build-system.requires")),
    ...["editables", "wheel"],
  ]);
  const hashes = download.isComplete ? (manifests.text(lockfile).match(/(?<=sha256:)\w{64}/g) ?? []) : [];
  const order = path.join(stage.top, ".download.json");
  writeFileSync(order, JSON.stringify({ ...download, tools, hashes, folder: stage.cache("wheels") }));
  const variables = {
    PIP_CACHE_DIR: stage.cache("pip"),
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    PIP_NO_INPUT: "1",
    SPECPROOF_LOGINS: JSON.stringify(indexLogins(stage.base, python.registries)),
  };
  await stage.fetch([program, "-I", packageFile("assets/packages/download_wheels.py"), order], { variables, reads });
}

/** Gives the stage a virtualenv with these versions. It starts as the user's, and keeps what they added by hand. */
export async function installPinned(
  stage: Stage,
  interpreter: Interpreter,
  pins: string[],
  indexes: string[],
): Promise<void> {
  await copyUsersVirtualenv(stage, stage.top);
  const library = path.join(virtualenvIn(stage.folder) ?? stage.folder, "lib");
  const records = namesIn(library).flatMap((name) => {
    const packages = path.join(library, name, "site-packages");
    return namesIn(packages).flatMap((one) => (one.endsWith(".dist-info") ? path.join(packages, one) : []));
  });
  const versionOf = (record: string): string =>
    canonical(path.basename(record, ".dist-info").replace(/-(?=[^-]*$)/, "=="));
  const lockedIn = (manifests: Manifests): string[] =>
    listOf(manifests.table(stage.root.lockfile ?? "").package).map((one) => canonical(`${tableOf(one).name}`));
  const kept = lockedIn(stage.root.manifests);
  const removed = lockedIn(stage.base).filter((name) => !kept.includes(name));
  for (const record of records)
    if (removed.some((name) => versionOf(record).startsWith(`${name}==`))) uninstall(record);

  const present = records.filter(existsSync).map(versionOf);
  const requirements = pins.filter((pin) => !present.includes(canonical(pin.split(/[ ;]/)[0] ?? "")));
  await downloadWheels(stage, interpreter, { requirements, isComplete: true, indexes });
  const wheels = stage.cache("wheels");
  const create = virtualenvIn(stage.folder)
    ? ":"
    : quote([interpreter.program, "-I", "-m", "venv", "--without-pip", ".venv"]);
  const fill = requirements.length > 0 ? installScript(wheels, ["--no-deps", ...requirements]) : ":";
  await stage.build(`${create} && ${fill}`, { reads: [...interpreter.reads, wheels] });
}

const canonical = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** A folder that is left behind would still import, as a namespace. */
function uninstall(record: string): void {
  const packages = path.dirname(record);
  const files = textOf(path.join(record, "RECORD")).match(/^\w[^,]*/gm) ?? [];
  for (const file of files.filter((one) => pathInside(packages, one) === one)) {
    rmSync(path.join(packages, file), { force: true });
    for (let folder = path.dirname(file); folder !== "." && removeIfEmpty(path.join(packages, folder)); )
      folder = path.dirname(folder);
  }
  rmSync(record, { recursive: true, force: true });
}

/** Manifests seldom say all that the tests need, and their old pins may no longer build. */
export async function copyUsersVirtualenv({ usersFolder, usersTop, root }: Stage, top: string): Promise<boolean> {
  const users = usersVirtualenv(usersFolder);
  if (users === undefined || pathInside(top, path.join(root.folder, ".venv")) === undefined) return false;
  if (path.dirname(users) === usersFolder) {
    await mirrorPath(path.relative(usersTop, users), { from: usersTop, to: top, isVirtualenv: true });
  } else {
    const to = path.join(top, root.folder, ".venv");
    mkdirSync(to, { recursive: true });
    await mirrorPath(".", { from: users, to, isVirtualenv: true });
  }
  return true;
}

/** Installs from `wheels` into the current folder's virtualenv. uv does that many times faster than pip. */
export function installScript(wheels: string, args: string[]): string {
  const uv = findProgram("uv");
  const script = packageFile("assets/packages/install-wheels.sh");
  return `sh -c ${quote([textOf(script), "install-wheels", wheels, uv ?? "", ...args])}`;
}
