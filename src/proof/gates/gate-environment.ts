import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../../formats/diagnostic.js";
import type { Invocation } from "../../runners/runner.js";
import { virtualenvNames } from "../../workspace/carry-files.js";
import { guardInPlace } from "../../workspace/guard-in-place.js";
import { type ProcessResult, runProcess } from "../../workspace/run-process.js";
import { hasSandbox, sandboxArguments } from "../../workspace/sandbox.js";
import type { GateRunOptions } from "./gate.js";
import { readManifest } from "./read-manifest.js";

/** No secrets, the folder's own tools first, and no search path that leads to the user's code. */
export function gateEnvironment(folder: string, { root, passEnv }: GateRunOptions): NodeJS.ProcessEnv {
  const env = scrubEnvironment(process.env, passEnv);
  const intoFolder = (entry: string) =>
    `${entry}/`.startsWith(`${root}/`) ? folder + entry.slice(root.length) : entry;
  const entries = (list = "") => list.split(path.delimiter).filter((entry) => entry !== "");
  // A toolchain that is kept inside the project, but not carried, stays where it is.
  const tools = entries(env.PATH).map((entry) => (existsSync(intoFolder(entry)) ? intoFolder(entry) : entry));
  const virtualenv = virtualenvNames
    .map((name) => path.join(folder, name))
    .find((at) => existsSync(`${at}/pyvenv.cfg`));
  const joined = (list: string[]) => list.join(path.delimiter) || undefined;
  return {
    ...env,
    ...packageVariables(folder),
    PATH: joined([...(virtualenv ? [`${virtualenv}/bin`] : []), ...binFolders(folder), ...tools]),
    VIRTUAL_ENV: virtualenv ?? env.VIRTUAL_ENV,
    // pnpm would see that node_modules has moved, and install again.
    pnpm_config_verify_deps_before_run: "false",
    // In a new place uv would build and install the project again, which takes the network.
    UV_NO_SYNC: virtualenv || env.UV_PROJECT_ENVIRONMENT ? "1" : env.UV_NO_SYNC,
    NODE_PATH: joined(entries(env.NODE_PATH).map(intoFolder)),
    // Ahead of an editable install in an environment outside the project, which would lead to the user's files.
    PYTHONPATH: joined([...pythonRoots(folder), ...entries(env.PYTHONPATH).map(intoFolder)]),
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
    const { name, version } = readManifest(readFileSync(path.join(folder, "package.json"), "utf8"));
    return { npm_package_name: name, npm_package_version: version, INIT_CWD: folder };
  } catch {
    // A missing or broken package.json is for the gate to trip over.
    return {};
  }
}

/** The one place where a project's commands are started. */
export async function runScript(
  { script, env }: Invocation,
  { timeoutSeconds, ...place }: { folder: string; scratch: string; timeoutSeconds: number; sealed?: boolean },
  { root, sandbox, signal, onNotice, untrusted, offline }: GateRunOptions,
): Promise<ProcessResult> {
  const { folder } = place;
  const confined = sandbox && (await hasSandbox(onNotice));
  if (offline && !confined) {
    const fix = "leave out --offline and --no-sandbox, or install bubblewrap";
    throw new Refusal(error("no_sandbox", "only the sandbox can cut the gates' network, and there is none", { fix }));
  }
  const prefix = confined ? await sandboxArguments({ ...place, root, env, untrusted, offline }) : [];
  const run = () => runProcess([...prefix, "/bin/sh", "-c", script], { cwd: folder, env, timeoutSeconds, signal });
  return confined && folder === root ? guardInPlace(root, run, onNotice) : run();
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
const loginInUrl = /:\/\/[^/\s@]{1,2000}@/;

/** The environment for code that we do not trust. `passEnv` names further variables, which pass unchecked. */
export function scrubEnvironment(env: NodeJS.ProcessEnv, passEnv: readonly string[] = []): NodeJS.ProcessEnv {
  const isSafe = (name: string, value: string) =>
    harmless.some((pattern) => pattern.test(name)) && !secretName.test(name) && !loginInUrl.test(value);
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = ""]) => passEnv.includes(name) || isSafe(name, value)),
  );
}
