import { existsSync } from "node:fs";
import path from "node:path";
import type { Place } from "./provision.js";

/** The user's variables that a project's code gets: no secret, and no search path that leads to the user's code. */
export function inheritVariables({ root, folder, passEnv, confined }: Place): NodeJS.ProcessEnv {
  const env = scrubEnvironment(process.env, passEnv);
  const intoFolder = (entry: string): string =>
    `${entry}/`.startsWith(`${root}/`) ? folder + entry.slice(root.length) : entry;
  const mapped = (list: string | undefined, map: (entry: string) => string): string | undefined =>
    list?.split(path.delimiter).filter(Boolean).map(map).join(path.delimiter) || undefined;
  return {
    ...env,
    // A toolchain that is kept inside the project, but not carried, stays where it is.
    PATH: mapped(env.PATH, (entry) => (existsSync(intoFolder(entry)) ? intoFolder(entry) : entry)),
    NODE_PATH: mapped(env.NODE_PATH, intoFolder),
    PYTHONPATH: mapped(env.PYTHONPATH, intoFolder),
    // These name folders that are not there inside.
    ...(confined && { TMPDIR: "/tmp", XDG_CACHE_HOME: undefined, XDG_CONFIG_HOME: undefined }),
  };
}

/** A secret can have any name, so only what is known to locate or tune a toolchain gets through. */
const harmless = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|CI|LANG|LANGUAGE|LC_\w+|XDG_(CACHE|CONFIG|DATA)_HOME)$/,
  /^(CC|CXX|CFLAGS|CXXFLAGS|LDFLAGS|CPATH|(LD_|DYLD_)?LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR)$/,
  /^(NODE_(ENV|PATH|EXTRA_CA_CERTS)|PLAYWRIGHT_BROWSERS_PATH|VIRTUAL_ENV|JAVA_HOME|M2_HOME|MAVEN_(HOME|OPTS)|GRADLE_(USER_HOME|HOME|OPTS)|PNPM_HOME|GEM_(HOME|PATH))$/,
  /^(PYTHON|(PYENV|CONDA|PIP|UV|NVM|FNM|VOLTA|COREPACK|ASDF|MISE|NIX|CARGO|RUSTUP|RUST|CGO|DOTNET)_)/,
  /^GO(ROOT|PATH|BIN|FLAGS|PROXY|PRIVATE|CACHE|MODCACHE|TOOLCHAIN|SUMDB|NOSUMDB|NOPROXY|INSECURE|ENV|EXPERIMENT|DEBUG)$/,
  /^(SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|(HTTPS?|NO|ALL)_PROXY|npm_config_(registry|update_notifier))$/i,
  /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)$/,
];
const secretName = /TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)|(^|_)KEY($|_)/i;

/** Each `user:password@` of the URLs in a text. */
export function loginsIn(text: string): string[] {
  return text.match(/(?<=:\/\/)[^/\s@]{1,2000}@/g) ?? [];
}

/** The environment for code that we do not trust. `passEnv` names further variables, which pass unchecked. */
export function scrubEnvironment(env: NodeJS.ProcessEnv, passEnv: readonly string[] = []): NodeJS.ProcessEnv {
  const isSafe = (name: string, value: string) =>
    harmless.some((pattern) => pattern.test(name)) && !secretName.test(name) && loginsIn(value).length === 0;
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = ""]) => passEnv.includes(name) || isSafe(name, value)),
  );
}
