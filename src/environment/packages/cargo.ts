import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { stringify } from "smol-toml";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { listOf, parseTable, readOwnFile, stringsOf, tableOf, valueAt } from "./manifests.js";
import { checkArguments, type Ecosystem, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import { withoutLogins } from "./registries.js";
import { fetchedFolder, inHome, namesIn, textOf } from "./user-folders.js";

const dependencyKeys = [
  "dependencies",
  "dev-dependencies",
  "build-dependencies",
  "target",
  "patch",
  "workspace.dependencies",
];
const options =
  /^(-[BDFpqw]|--(dev|build|features|(no-)?(default-features|optional)|rename|package|precise|workspace|quiet))$/;

const crates: Ecosystem = {
  manifests: /(^|\/)Cargo\.(toml|lock)$/,
  settings: /(^|\/)(\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/,
  registries: {
    defaults: ["https://index.crates.io", "https://static.crates.io"],
    files: () => usersSettings().map((name) => path.join(usersHome(), name)),
    variables: /^CARGO_(REGISTR(Y|IES)|HTTP)_/,
  },
  folderOf: (file) => (path.posix.basename(file) === "Cargo.toml" ? path.posix.dirname(file) : undefined),
  members(manifests, folder) {
    const { workspace } = manifests.table(folder, "Cargo.toml");
    // A path dependency below a workspace is a member without being listed.
    return workspace === undefined
      ? []
      : ["**", ...stringsOf(valueAt(workspace, "exclude")).map((one) => `!${one}/**`)];
  },
  needs: ({ manifests, folder, members }) =>
    [folder, ...members].flatMap((one) =>
      dependencyKeys.flatMap((key) =>
        Object.entries(tableOf(valueAt(manifests.table(one, "Cargo.toml"), key))).map((entry) =>
          JSON.stringify([one, key, entry]),
        ),
      ),
    ),
  isInCache: true,
  installedIn: () => [],
  commands: /\bcargo\b/,
  isLacking: (output) => /offline mode|--offline was specified/.test(output),
  isInstalled: usersCacheServes,
  provide({ root, folder }, folders) {
    const fetched = fetchedFolder(root, "cargo");
    const isUsers = namesIn(fetched).length === 0 || folders.every((one) => usersCacheServes(path.join(folder, one)));
    const homes = [offlineHome(root, "users", usersHome()), offlineHome(root, "fetched", fetched)];
    return {
      reads: [
        ...homes,
        fetched,
        ...(folders.length > 0 ? ["registry", "git"] : []).map((name) => path.join(usersHome(), name)),
      ],
      variables: { CARGO_HOME: homes[isUsers ? 0 : 1], CARGO_NET_OFFLINE: "true" },
    };
  },
};

export const cargo: PackageManager = {
  name: "cargo",
  ecosystem: crates,
  programs: ["cargo"],
  lockfiles: ["Cargo.lock"],
  relock: "cargo fetch",
  interpret(args) {
    const [verb = ""] = operandsOf(args);
    if (/^(add|remove|rm|update|generate-lockfile)$/.test(verb)) return { lock: checkArguments(args, options) };
    return verb === "" ? undefined : { lock: ["fetch"], isPlain: true, thenRuns: true };
  },
  async lock(stage, args) {
    await run(stage, args);
    await run(stage, ["fetch"]);
  },
  install: (stage, { frozen }) => run(stage, ["fetch", ...(frozen ? ["--locked"] : [])]),
  stale: { output: /--locked was passed/, fix: "cargo fetch" },
};

/** Cargo runs no crate's code as it fetches. Its home is in the stage, and the credentials are only linked from there. */
async function run(stage: Stage, args: string[]): Promise<void> {
  // It refuses a manifest whose targets have no file.
  for (const file of stage.root.manifests.paths.filter((one) => one.endsWith(".rs"))) {
    mkdirSync(path.dirname(path.join(stage.top, file)), { recursive: true });
    writeFileSync(path.join(stage.top, file), "");
  }
  const home = path.join(stage.top, ".cargo-home");
  const links = [
    ...["registry", "git"].map((name) => stage.cache(`cargo/${name}`)),
    ...crates.registries.files().filter(existsSync),
  ];
  mkdirSync(home);
  try {
    for (const target of links) symlinkSync(target, path.join(home, path.basename(target)));
    await stage.fetch(["cargo", ...args], { variables: { CARGO_HOME: home, RUSTC_WRAPPER: "" } });
  } finally {
    rmSync(home, { recursive: true });
  }
}

const usersHome = (): string => process.env.CARGO_HOME ?? inHome(".cargo");
const usersSettings = (): string[] => ["config.toml", "config", "credentials.toml", "credentials"];

function usersCacheServes(folder: string): boolean {
  const lock = readOwnFile(folder, "Cargo.lock")?.toString();
  const sources = path.join(usersHome(), "registry/src");
  const unpacked = new Set(namesIn(sources).flatMap((name) => namesIn(path.join(sources, name))));
  const needed = listOf(parseTable(".toml", lock ?? "").package)
    .map(tableOf)
    .filter(({ checksum }) => checksum);
  return lock !== undefined && needed.every(({ name, version }) => unpacked.has(`${name}-${version}`));
}

/** A home with the crates of `cache`, and of the user's settings only which registry is which. */
function offlineHome(root: string, name: string, cache: string): string {
  const home = fetchedFolder(root, `cargo-homes/${name}`);
  const users = parseTable(
    ".toml",
    textOf(path.join(usersHome(), "config.toml")) || textOf(path.join(usersHome(), "config")),
  );
  const registries = Object.entries(tableOf(users.registries)).map(([key, one]) => [
    key,
    { index: tableOf(one).index },
  ]);
  const settings = stringify({ source: tableOf(users.source), registries: Object.fromEntries(registries) });
  const text = withoutLogins(settings);
  if (textOf(path.join(home, "config.toml")) !== text) writeAtomically(path.join(home, "config.toml"), text);
  for (const part of ["registry", "git"])
    if (!namesIn(home).includes(part)) symlinkSync(path.join(cache, part), path.join(home, part));
  return home;
}
