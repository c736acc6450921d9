import { existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { stringify } from "yaml";
import { findProgram } from "../../workspace/find-program.js";
import { mirrorPath } from "../../workspace/mirror-path.js";
import { isWithin, pathInside } from "../../workspace/project-path.js";
import { removeFolder } from "../../workspace/with-scratch-folder.js";
import { type Manifests, parseTable, stringsOf, type Table, tableOf, valueAt } from "./manifests.js";
import { type Ecosystem, InstallFailure, type PackageRoot, type Stage } from "./package-manager.js";
import { withoutLogins } from "./registries.js";
import { fetchedFolder, inCache, inConfig, inHome, namesIn, textOf } from "./user-folders.js";

export const dependencyKeys = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const installHooks = ["preinstall", "install", "postinstall"];
/** The keys of pnpm-workspace.yaml that say what to install. The rest are settings. */
const workspaceKeys = /^(packages|catalogs?|overrides|packageExtensions|allowBuilds|\w+Dependencies(?<!^config\w+))$/;
const hiddenScripts = '"scripts, not to be run"';

/** What npm, pnpm, Yarn and Bun share. */
export const javascript: Ecosystem = {
  manifests:
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|patches\/[^/]+\.patch|[^/]+\.tgz)$/,
  settings: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|\.yarn\/(releases|plugins)\/.+)$/,
  registries: {
    defaults: ["https://registry.npmjs.org", "https://registry.yarnpkg.com", "https://repo.yarnpkg.com"],
    files: () => [
      process.env.npm_config_userconfig ?? process.env.NPM_CONFIG_USERCONFIG ?? inHome(".npmrc"),
      ...[".yarnrc", ".yarnrc.yml", ".bunfig.toml"].map((name) => inHome(name)),
      ...["pnpm/rc", "pnpm/config.yaml", "pnpm/auth.ini", ".bunfig.toml"].flatMap(inConfig),
    ],
    variables:
      /^((p?npm|bun)_config_.*(registry|auth|proxy|cafile|ssl|userconfig|token)|YARN_(NPM_|REGISTRY)|COREPACK_NPM_)/i,
  },
  folderOf: (file) => (path.posix.basename(file) === "package.json" ? path.posix.dirname(file) : undefined),
  members(manifests, folder) {
    const { workspaces } = manifests.table(folder, "package.json");
    const { packages } = manifests.table(folder, "pnpm-workspace.yaml");
    return [workspaces, valueAt(workspaces, "packages"), packages].flatMap(stringsOf);
  },
  needs({ manifests, folder, members }) {
    const names = new Set(members.map((member) => manifests.table(member, "package.json").name));
    const declared = [folder, ...members].flatMap((one) =>
      [...dependencyKeys, "overrides", "resolutions", "pnpm"].flatMap((key) =>
        // A release raises the versions by which a workspace's packages name each other.
        Object.entries(tableOf(manifests.table(one, "package.json")[key])).map(([name, range]) => {
          return [one, key, name, names.has(name) || range];
        }),
      ),
    );
    const patches = [...manifests.files.keys()].filter((file) => file.endsWith(".patch"));
    const workspace = Object.entries(manifests.table(folder, "pnpm-workspace.yaml"));
    const parts = [...names, ...declared, ...workspace];
    return [...parts, ...(parts.length > 0 ? patches.map((file) => manifests.text(file)) : [])].map((part) =>
      JSON.stringify(part ?? null),
    );
  },
  installedIn: (folder) => ["node_modules"].filter((name) => existsSync(path.join(folder, name))),
  commands: /\b(p?npm|npx|yarn|bunx?|node)\b/,
  isLacking: (output) =>
    /Cannot find (module|package|type definition file for) '[^./]|: (command )?not found$/m.test(output),
  isInstalled: (folder) => existsSync(path.join(folder, "node_modules")),
  disarm,
  rearm: (text) => withoutLogins(text.replaceAll(hiddenScripts, '"scripts"')),
  finish: (root) => [...linkFolders(root), ...ownScripts(root)],
  provide({ root }, folders) {
    const fetched = fetchedFolder(root, "corepack");
    const users = process.env.COREPACK_HOME ?? inCache("node/corepack")[0] ?? "";
    const COREPACK_HOME = namesIn(fetched).length > 0 || !existsSync(users) ? fetched : users;
    const browsers = inCache("Cypress").filter(existsSync);
    return {
      reads: [COREPACK_HOME, ...browsers, ...folders.flatMap((folder) => linkedFolders(root, folder))],
      variables: {
        COREPACK_HOME,
        // pnpm would see that node_modules has moved, and install again.
        pnpm_config_verify_deps_before_run: "false",
        // With no network, npx would take over a minute to say so.
        npm_config_fetch_retries: "0",
        npm_config_update_notifier: "false",
      },
    };
  },
};

/** Some managers run a workspace's `prepare` whatever they are told. */
function disarm(file: string, text: string, base: Manifests): string {
  if (file.endsWith("pnpm-workspace.yaml")) {
    const only = (table: Table, isData: boolean): Table =>
      Object.fromEntries(Object.entries(table).filter(([key]) => workspaceKeys.test(key) === isData));
    const [changed, settings] = [parseTable(file, text), only(base.table(file), false)];
    const isSame = JSON.stringify(only(changed, false)) === JSON.stringify(settings);
    return isSame ? text : stringify({ ...only(changed, true), ...settings });
  }
  if (!file.endsWith("package.json")) return text;
  const disarmed = text.replace(/"scripts"(?=\s*:\s*\{)/g, hiddenScripts);
  if (Object.keys(tableOf(parseTable(file, disarmed).scripts)).length === 0) return disarmed;
  throw new InstallFailure(`${file} must spell the key "scripts" plainly.`);
}

/** A `file:` dependency was only a manifest in the stage, and some managers copy it from there. */
function linkFolders({ manifests, folder, members }: PackageRoot): string[] {
  return [folder, ...members].flatMap((one) =>
    dependencyKeys
      .flatMap((key) => Object.entries(tableOf(manifests.table(one, "package.json")[key])))
      .flatMap(([name, range]) => {
        const target = /^file:(.+)/.exec(`${range}`)?.[1];
        if (!target || !manifests.files.has(path.posix.join(one, target, "package.json"))) return [];
        const link = path.posix.relative(folder, path.posix.join(one, "node_modules", name));
        const pointee = path.posix.relative(
          path.posix.join(one, "node_modules", name, ".."),
          path.posix.join(one, target),
        );
        const [from, to] = [quote([link]), quote([pointee])];
        return `[ ! -d ${from} ] || { rm -rf ${from} && ln -s ${to} ${from}; }`;
      }),
  );
}

function ownScripts({ manifests, folder, members }: PackageRoot): string[] {
  return [...members, folder].flatMap((one) => {
    const scripts = tableOf(manifests.table(one, "package.json").scripts);
    const enter = `cd ${quote([path.posix.relative(folder, one) || "."])} && PATH="$PWD/node_modules/.bin:$PATH"`;
    // `preinstall` mostly checks which manager is running, and `prepare` mostly sets up git's hooks.
    return ["install", "postinstall", "prepare"]
      .filter((hook) => typeof scripts[hook] === "string")
      .map((hook) => `${enter} && (${scripts[hook]}\n)${hook === "prepare" ? " || :" : ""}`);
  });
}

/** Where `npm link` and its like lead, outside the user's project. */
function linkedFolders(root: string, folder: string): string[] {
  return packagesIn(path.join(root, folder, "node_modules")).flatMap(({ place, isLink }) => {
    const target = isLink ? path.resolve(path.dirname(place), readlinkSync(place)) : root;
    const isPackage = !isWithin(root, target) && !isWithin(target, root) && existsSync(`${target}/package.json`);
    return isPackage ? [target, realpathSync(target)] : [];
  });
}

function packagesIn(modules: string): { place: string; isLink: boolean }[] {
  return (namesIn(modules).length > 0 ? readdirSync(modules, { withFileTypes: true }) : []).flatMap((entry) => {
    const place = path.join(modules, entry.name);
    if (entry.name.startsWith(".") || entry.isFile()) return [];
    return entry.name.startsWith("@") && entry.isDirectory()
      ? packagesIn(place)
      : { place, isLink: entry.isSymbolicLink() };
  });
}

/** The words that start a manager: through Corepack, where the project pins a version and the program is missing. */
export function programOf({ root }: Stage, name: string, prefersCorepack = false): string[] {
  const isPinned = declares(name)(root.manifests, root.folder);
  return (findProgram(name) && !(prefersCorepack && isPinned)) || !findProgram("corepack")
    ? [name]
    : ["corepack", name];
}

export function declares(name: string): (manifests: Manifests, folder: string) => boolean {
  return (manifests, folder) => `${manifests.table(folder, "package.json").packageManager}`.startsWith(`${name}@`);
}

/** Runs a manager with scripts off. A dependency from git would have its `prepare` run, so there is no git. */
export function fetchPackages(stage: Stage, words: string[], variables: NodeJS.ProcessEnv = {}): Promise<string> {
  // A manager links only the programs that exist.
  for (const member of stage.root.members) {
    const { bin } = stage.root.manifests.table(member, "package.json");
    for (const file of stringsOf([bin, ...Object.values(tableOf(bin))])) {
      const place = path.join(stage.top, member, file);
      if (existsSync(place) || pathInside(stage.top, place) === undefined) continue;
      mkdirSync(path.dirname(place), { recursive: true });
      writeFileSync(place, "");
    }
  }
  const quiet = { npm_config_audit: "false", npm_config_fund: "false", npm_config_update_notifier: "false" };
  const corepack = { COREPACK_HOME: stage.cache("corepack"), COREPACK_ENABLE_AUTO_PIN: "0" };
  const safe = { npm_config_ignore_scripts: "true", npm_config_git: "false", COREPACK_ENABLE_UNSAFE_CUSTOM_URLS: "0" };
  return stage.fetch(words, { variables: { ...quiet, ...corepack, ...safe, ...variables } });
}

/**
 * Runs the dependencies' install scripts, with no network. Many only download a program, so where the user has the
 * same version of such a package, theirs is taken. `onlyListed` is for managers that run none unless told to.
 */
export async function buildPackages(stage: Stage, { onlyListed = false } = {}): Promise<void> {
  const { root, top, usersTop } = stage;
  const modules = [root.folder, ...root.members].map((folder) => path.join(top, folder, "node_modules"));
  for (const record of [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".pnpm/lock.yaml"]) {
    const file = path.join(stage.folder, "node_modules", record);
    if (existsSync(file)) writeFileSync(file, withoutLogins(textOf(file)));
  }
  const isRefused = javascript.registries.files().some((file) => /^ignore-scripts\s*=\s*true/m.test(textOf(file)));
  const policy = [
    root.manifests.table(root.folder, "package.json"),
    root.manifests.table(root.folder, "pnpm-workspace.yaml"),
  ];
  const listed = [...policy, ...policy.map(({ pnpm }) => tableOf(pnpm))].flatMap((table) => [
    ...[table.onlyBuiltDependencies, table.trustedDependencies].flatMap(stringsOf),
    ...Object.entries(tableOf(table.allowBuilds)).flatMap(([name, isAllowed]) => (isAllowed === true ? name : [])),
  ]);

  for (const place of modules.flatMap(installedIn)) {
    const { name, version, scripts } = parseTable("package.json", textOf(`${place}/package.json`));
    const hooks = installHooks.filter((hook) => hook in tableOf(scripts));
    if (hooks.length === 0 && !existsSync(`${place}/binding.gyp`)) continue;
    const file = path.relative(top, place);
    const users = parseTable("package.json", textOf(path.join(usersTop, file, "package.json")));
    if (users.name === name && users.version === version && pathInside(top, file) === file) {
      for (const entry of namesIn(place)) if (entry !== "node_modules") await removeFolder(path.join(place, entry));
      for (const entry of namesIn(path.join(usersTop, file)))
        if (entry !== "node_modules") await mirrorPath(path.join(file, entry), { from: usersTop, to: top });
    } else if (stage.confined || !(isRefused || (onlyListed && !listed.includes(`${name}`)))) {
      await runHooks(stage, place, hooks).catch((thrown: unknown) => {
        if (!(thrown instanceof InstallFailure)) throw thrown;
        stage.notify(
          `the install script of ${name} failed, as it has no network. Install it in your checkout, and that one is used.`,
        );
      });
    }
  }
}

function installedIn(modules: string): string[] {
  const stored = namesIn(modules)
    .filter((name) => name === ".pnpm" || name === ".bun")
    .flatMap((store) => namesIn(path.join(modules, store)).map((name) => path.join(modules, store, name)));
  const own = packagesIn(modules).flatMap(({ place, isLink }) => (isLink ? [] : place));
  return [...[...stored, ...own].flatMap((place) => installedIn(path.join(place, "node_modules"))), ...own];
}

function runHooks(stage: Stage, place: string, hooks: string[]): Promise<string> {
  const steps = hooks.map((hook) => `npm run --ignore-scripts ${hook}`);
  const script = [`cd ${quote([place])}`, ...(steps.length > 0 ? steps : ["npm exec -c 'node-gyp rebuild'"])].join(
    " && ",
  );
  // node-gyp would download the headers that Node comes with.
  const node = path.resolve(process.execPath, "../..");
  const npm_config_nodedir = existsSync(`${node}/include/node/node.h`) ? node : undefined;
  return stage.build(script, { variables: { npm_config_nodedir, npm_config_update_notifier: "false" } });
}
