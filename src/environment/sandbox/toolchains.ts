import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { errorCode, isWithin } from "../../workspace/project-path.js";

/** Not /run or /var, which hold the sockets and the data of the user's own servers. */
export const systemFolders = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/snap", "/nix/store", "/gnu/store"],
  ...["/var/cache/fontconfig", "/home/linuxbrew/.linuxbrew"],
];

/** What version managers keep apart from the programs that they put on PATH. */
const versionsInHome = [
  ...[".rustup", ".asdf", ".volta", ".tool-versions", ".python-version", ".nvmrc"],
  ...[".local/share/mise", ".local/share/uv/python", ".config/mise/config.toml"],
];

/** Variables whose values are paths that a toolchain reads. */
const locators =
  /^((JAVA|M2|MAVEN|GRADLE|GEM|RUSTUP|VOLTA|PNPM)_HOME|(PYENV_|DOTNET_|GO|SDK)ROOT|VIRTUAL_ENV|CONDA_PREFIX|(ASDF|MISE)_DATA_DIR|(PYTHON|NODE_|GEM_|C|PKG_CONFIG_|(LD_)?LIBRARY_|PLAYWRIGHT_BROWSERS_)PATH|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS))$/;

/** The files and folders that the programs on PATH need in order to run. */
export function toolchainReads(env: NodeJS.ProcessEnv): string[] {
  const entriesOf = (list = ""): string[] => list.split(path.delimiter).filter(path.isAbsolute);
  const located = Object.entries(env).flatMap(([name, value]) => (locators.test(name) ? entriesOf(value) : []));
  const found = [
    ...entriesOf(env.PATH).flatMap((folder) => programsIn(path.resolve(folder))),
    ...located.map((file) => path.resolve(file)),
    ...(env.HOME ? versionsInHome.map((name) => path.join(homedir(), name)) : []),
  ];
  return [...new Set(found)].filter((file) => !isWithin(file, homedir()) && file !== "/tmp");
}

const isSystem = (file: string): boolean => systemFolders.some((folder) => isWithin(folder, file));

/** A folder on PATH, with the installations that it and the links in it belong to. */
function programsIn(folder: string): string[] {
  // These hold thousands of links, which a distribution made.
  if (/^(\/usr)?\/s?bin$/.test(folder)) return [];
  const links = attempt(() => fs.readdirSync(folder, { withFileTypes: true })).filter((one) => one.isSymbolicLink());
  const targets = links.flatMap(({ name }) => {
    const link = path.join(folder, name);
    return attempt(() => [path.resolve(folder, fs.readlinkSync(link)), fs.realpathSync(link)]);
  });
  const elsewhere = targets.filter((file) => !isSystem(file));
  const homes = new Set(
    elsewhere.map((file) => path.dirname(file)).filter((one) => /\/bin$|\/node_modules\//.test(one)),
  );
  return [...[folder, ...homes].flatMap(installationOf), ...elsewhere];
}

/**
 * A folder of programs needs what lies beside it, if that is an installation. Cargo's has its credentials there, and a
 * project's has its settings, so all others are taken alone.
 */
function installationOf(folder: string): string[] {
  const [modules] = /^.*?\/node_modules(?=\/)/.exec(folder) ?? [];
  if (modules) return [modules];
  const parent = path.dirname(folder);
  const has = (name: string): boolean => fs.existsSync(path.join(parent, name));
  if (path.basename(folder) === "shims") return [parent];
  if (path.basename(folder) !== "bin") return [folder];
  if (path.basename(parent) === ".local" || isWithin(parent, homedir())) return [folder, path.join(parent, "lib")];
  const isInstalled = ["lib", "libexec", "pkg/tool"].some(has) && !has(".git");
  return [isInstalled ? parent : folder];
}

/** PATH often names what is not there. */
function attempt<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (thrown) {
    if (errorCode(thrown) === undefined) throw thrown;
    return [];
  }
}
