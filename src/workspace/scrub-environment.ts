/** A secret can have any name, so only what is known to locate or tune a toolchain gets through. */
const harmless = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|CI|LANG|LANGUAGE|LC_\w+|XDG_(CACHE|CONFIG|DATA)_HOME)$/,
  /^(CC|CXX|CFLAGS|CXXFLAGS|LDFLAGS|CPATH|(LD_|DYLD_)?LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR)$/,
  /^(NODE_(ENV|PATH|EXTRA_CA_CERTS)|PLAYWRIGHT_BROWSERS_PATH|VIRTUAL_ENV|JAVA_HOME|PNPM_HOME|GEM_(HOME|PATH))$/,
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
