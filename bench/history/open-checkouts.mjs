import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { cli } from "../create-project.mjs";
import { git, isTest } from "./read-history.mjs";

const suiteMinutes = 10;
/** Caches speak of the given checkout's code, which is newer than any commit that is tried. */
const leftOut = /(^|\/)(__pycache__|\.\w*cache|\.bober|\.rstack)\/?$/;
/** What specproof keeps of a project's dependencies and for its compilers. All else in its cache may be a result. */
const warmCaches = ["dependencies", "installs", "fetched", "tool-caches", "go-build"];
/** Where a virtualenv or a package manager spells out the checkout's place. */
const namesItsPlace = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/_+editable_[^/]*\.py$/;

/**
 * Clones of a repository under `folder`: a plain one, where suites run as a contributor runs them,
 * and one at a commit's parent for specproof. Both get the given checkout's ignored files.
 */
export function openCheckouts(repository, folder, { test, keep }) {
  const listing = git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory");
  const ignored = listing
    .split("\0")
    .filter((entry) => entry !== "" && !leftOut.test(entry))
    .map((entry) => entry.replace(/\/$/, ""));
  const placeOf = (kind) => path.join(folder, kind, path.basename(repository));
  const plainRoot = placeOf("plain");

  /** The repository is made anew each time, so that it holds `id`, its ancestors and their tags, and nothing later. */
  function checkOut(root, id, source = repository) {
    fs.mkdirSync(root, { recursive: true });
    fs.rmSync(path.join(root, ".git"), { recursive: true, force: true });
    git(root, "init", "--quiet", "--initial-branch=main");
    git(root, "config", "user.name", "bench");
    git(root, "config", "user.email", "bench@example.invalid");
    git(root, "config", "commit.gpgSign", "false");
    git(
      root,
      "fetch",
      "--quiet",
      "--no-write-fetch-head",
      "--update-head-ok",
      "--update-shallow",
      source,
      `${id}:main`,
    );
    return resetTo(root, id);
  }

  function resetTo(root, id) {
    git(root, "reset", "--quiet", "--hard", id);
    const patterns = ignored.map((entry) => `/${entry.replace(/[\\*?[]/g, "\\$&")}`);
    git(root, "clean", "-qffdx", ...patterns.map((pattern) => `--exclude=${pattern}`));
    // An older commit may not ignore them yet.
    fs.mkdirSync(path.join(root, ".git/info"), { recursive: true });
    fs.writeFileSync(path.join(root, ".git/info/exclude"), `${patterns.join("\n")}\n`);
    for (const entry of ignored) if (!fs.existsSync(path.join(root, entry))) carry(entry, repository, root);
    return root;
  }

  async function runSuite(log) {
    const command = test ?? suiteOf(plainRoot);
    const env = { ...environmentOf(plainRoot), CI: "1", PYTHONDONTWRITEBYTECODE: "1" };
    const { exitCode, seconds, output } = await runLogged("sh", ["-c", command], { cwd: plainRoot, env, log });
    const ending = stripVTControlCharacters(output).trim().slice(-300);
    return { green: exitCode === 0, seconds, ...(exitCode !== 0 && { cause: `\`${command}\` fails: ${ending}` }) };
  }

  /** The commit's own suite, on the code of `id` in `source`. */
  function score(commit, source, id, log) {
    checkOut(plainRoot, id, source);
    git(plainRoot, "fetch", "--quiet", repository, commit.id);
    const differing = git(plainRoot, "diff", "--no-renames", "--name-only", "-z", "HEAD", commit.id).split("\0");
    const tests = differing.filter(isTest);
    if (tests.length > 0) git(plainRoot, "--literal-pathspecs", "restore", "--source", commit.id, "--", ...tests);
    return runSuite(log);
  }

  function runPlain(commit, log) {
    checkOut(plainRoot, commit.id);
    return runSuite(log);
  }

  const workRoot = placeOf("work");
  const rootOf = (commit) => (keep ? placeOf(commit.id.slice(0, 7)) : workRoot);
  return {
    score,
    runPlain,
    async survey(commit, log) {
      const own = await runPlain(commit, log);
      if (!own.green) return own;
      return { ...own, refactor: (await score(commit, repository, commit.parent, log)).green };
    },
    /** With `keep` each commit has a folder of its own; else they share one, and its dependencies. */
    open: (commit, id) => checkOut(rootOf(commit), id),
    /** Quicker than `open`, since the repository stays, later commits and all. */
    move(commit) {
      const root = rootOf(commit);
      if (!fs.existsSync(root)) return checkOut(root, commit.id);
      git(root, "fetch", "--quiet", "--update-shallow", repository, commit.id);
      return resetTo(root, commit.id);
    },
    /** Removes what specproof keeps for the shared folder in the user's cache. */
    async close() {
      if (fs.existsSync(workRoot)) await specproof(workRoot, ["clean", "--all"], {});
    },
  };
}

/** Removes what specproof remembers of earlier runs, but not dependencies and compilers' caches. False with no cache. */
export function forgetResults(root) {
  const home = process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache");
  const cache = path.join(home, "specproof/projects", createHash("sha256").update(root).digest("hex").slice(0, 16));
  for (const name of fs.existsSync(cache) ? fs.readdirSync(cache) : []) {
    if (!warmCaches.includes(name)) fs.rmSync(path.join(cache, name), { recursive: true, force: true });
  }
  return fs.existsSync(cache);
}

/** Runs the built command, and returns its JSON document. */
export async function specproof(root, args, { log, echo }) {
  const setting = { cwd: root, env: environmentOf(root), log, echo, minutes: 0 };
  const { stdout, output, seconds } = await runLogged(
    process.execPath,
    [cli, args[0], "--json", ...args.slice(1)],
    setting,
  );
  const crash = { ok: false, diagnostics: [{ severity: "error", code: "crash", message: output.slice(-500) }] };
  return { ...(stdout.startsWith("{") ? JSON.parse(stdout) : crash), seconds };
}

function carry(entry, from, to) {
  const target = path.join(to, entry);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  execFileSync("cp", ["-RHp", path.join(from, entry), target]);
  const place = new RegExp(`${from.replace(/[^\w/]/g, "\\$&")}(?![\\w.-])`, "g");
  relocate(target, fs.lstatSync(target), (text) => text.replace(place, () => to));
}

/** Links are changed and never followed, since one may lead back to the given checkout. */
function relocate(file, kind, move) {
  if (kind.isDirectory()) {
    for (const entry of fs.readdirSync(file, { withFileTypes: true })) relocate(`${file}/${entry.name}`, entry, move);
  } else if (kind.isSymbolicLink()) {
    const pointee = fs.readlinkSync(file);
    fs.rmSync(file);
    fs.symlinkSync(move(pointee), file);
  } else if (kind.isFile() && namesItsPlace.test(file)) {
    const text = fs.readFileSync(file, "utf8");
    if (!text.includes("\0")) fs.writeFileSync(file, move(text));
  }
}

function suiteOf(root) {
  const has = (file) => fs.existsSync(path.join(root, file));
  if (has("go.mod")) return "go test -count=1 ./...";
  if (has("Cargo.toml")) return "cargo test";
  if (has("pom.xml")) return "mvn --batch-mode test";
  if (has("package.json")) return `${has("pnpm-lock.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : "npm"} test`;
  return "python3 -m pytest";
}

/** A contributor's shell: the checkout's virtualenv is active, and `npm run` has not added specproof's own tools. */
function environmentOf(root) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_local|INIT_CWD)/.test(name),
  );
  const tools = process.env.PATH.split(path.delimiter).filter((entry) => !entry.endsWith("node_modules/.bin"));
  const folders = [".venv", "venv", ...fs.readdirSync(root)].map((name) => path.join(root, name));
  const venv = folders.find((at) => fs.existsSync(`${at}/pyvenv.cfg`));
  const PATH = [...(venv ? [`${venv}/bin`] : []), ...tools].join(path.delimiter);
  return { ...Object.fromEntries(own), PATH, VIRTUAL_ENV: venv };
}

async function runLogged(command, args, { cwd, env, log, echo, minutes = suiteMinutes }) {
  const started = performance.now();
  const child = spawn(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], timeout: minutes * 60_000 });
  let [stdout, output] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (piece) => {
    stdout += piece;
  });
  if (echo) child.stderr.pipe(process.stderr);
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (piece) => {
      output += piece;
      if (log) fs.appendFileSync(log, piece);
    });
    // After the time limit, a process that the suite started may still hold the pipe.
    child.on("exit", (_, signal) => signal && stream.destroy());
  }
  const [exitCode] = await once(child, "close");
  return { exitCode, stdout, output, seconds: Math.round((performance.now() - started) / 10) / 100 };
}
