import fs from "node:fs";
import path from "node:path";
import { type Environment, openEnvironment, placeOf } from "../environment/environment.js";
import { inCache, textOf } from "../environment/packages/user-folders.js";
import { toolchainReads } from "../environment/sandbox/toolchains.js";
import { inTurn } from "../environment/shared-network.js";
import { shellWord } from "../journal/next-command.js";
import { withFilesIn } from "../proof/gates/format-change.js";
import { runMigrations } from "../proof/gates/run-gates.js";
import { type CopySetting, openTestCopy } from "../proof/suite/with-copy.js";
import { briefOutput, filesNamedIn, localise } from "../runners/explain-failure.js";
import { findProgram } from "../workspace/find-program.js";
import { entriesOf, git, locateRepository, topOf, tryGit } from "../workspace/git.js";
import { isWithin, pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";

const hookNames = ["pre-commit", "prepare-commit-msg", "commit-msg"] as const;
export type HookName = (typeof hookNames)[number];

export interface Hooks {
  /** What starts each, from the repository's top. */
  commands: Partial<Record<HookName, string>>;
  /** The user's folder of hooks, and its place in a copy. Absent where hooks are only configured. */
  installed?: { folder: string; place: string };
  /** Their scripts and their manager's settings, which name what else they run. */
  text: string;
}

const managerFiles = /(^|\/)(\.husky\/[\w-]+$|(\.config\/|\.)?lefthook\.|\.pre-commit-config\.yaml$|\.?lint-?staged)/;

/** The hooks that git would run in the user's checkout. One that has none, such as a worker's, gets those that `base` configures. */
export async function findHooks(root: string, base: string): Promise<Hooks | undefined> {
  const [{ top, prefix, commonDir }, given] = await Promise.all([
    locateRepository(root),
    git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]),
  ]);
  // Husky alone may be set up in a project's own folder.
  const places = [".", ".husky/", ".config/", `${prefix}.husky/`];
  const listing = await git(top, ["ls-tree", "-z", "--name-only", base, ...places]);
  const files = entriesOf(listing).filter((file) => managerFiles.test(file));
  const texts = await Promise.all(
    files.map(async (file) => `${(await tryGit(top, ["show", `${base}:${file}`])).stdout}`),
  );
  const present = hookNames.filter((name) => findProgram(name, [given]));
  const hooks: Hooks = { commands: {}, text: texts.join("\n") };
  // Husky's folder is ignored, so a linked worktree inherits the setting and lacks the folder.
  const isTurnedOff = given !== path.join(commonDir, "hooks") && !given.endsWith("/.husky/_");
  if (present.length > 0) {
    const folder = fs.realpathSync(given);
    const place = (!isWithin(commonDir, folder) && pathInside(top, folder)) || ".git/hooks";
    hooks.installed = { folder, place };
    for (const name of present) {
      const file = fs.realpathSync(path.join(folder, name));
      hooks.commands[name] = `"./$SPECPROOF_HOOKS/${name}" "$@"`;
      hooks.text += `\n${path.relative(root, file)}\n${textOf(file)}`;
    }
  } else if (!isTurnedOff) {
    const mentions = (file: RegExp, name: string) =>
      files.some((one, at) => file.test(one) && texts[at]?.includes(name));
    for (const name of hookNames) {
      const script = [`${prefix}.husky/${name}`, `.husky/${name}`].find((file) => files.includes(file));
      if (script) hooks.commands[name] = `sh -e ${shellWord(script)} "$@"`;
      else if (mentions(/lefthook/, name)) hooks.commands[name] = `lefthook run ${name} "$@"`;
      else if (mentions(/pre-commit-config/, name === "pre-commit" ? "" : name))
        hooks.commands[name] = `pre-commit run --hook-stage ${name} \${1:+--commit-msg-filename "$1"}`;
    }
  }
  return Object.keys(hooks.commands).length > 0 ? hooks : undefined;
}

export interface HookRun {
  /** `unable`: it lacks a program, the network or time, which says nothing of the commit. */
  outcome: "passed" | "refused" | "unable";
  output: string;
  /** The project's files that `output` names. */
  files: string[];
}

/** A commit that is about to be made. */
export interface Staged {
  parent: string;
  tree: string;
}

export interface HookCopy {
  /** Its `tree` has the files of `own` as the hook left them, and nothing else that it wrote. */
  preCommit(staged: Staged, own?: string[]): Promise<HookRun & { tree: string }>;
  /** Runs prepare-commit-msg too, which may only reword. Its `message` is as they left it. */
  commitMsg(staged: Staged, message: string): Promise<HookRun & { message: string; wasRead: boolean }>;
  close(): Promise<void>;
}

const messageFile = ".git/COMMIT_EDITMSG";
const lacksSomething =
  /: (command )?not found$|command not found|Executable `.*` not found|spawn \S+ ENOENT|\(ENOENT\)|failed to spawn|npx canceled|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|could not resolve host|in name resolution|Read-only file system/im;

/** A copy of `tree` in an environment, on `branch`. Its repository is its own, so a hook may stash, and only git in there reads it. */
export async function openHookCopy(
  setting: CopySetting,
  hooks: Hooks,
  tree: string,
  branch: string,
): Promise<HookCopy> {
  const { root, rules } = setting;
  const copy = await openTestCopy(setting, { tree });
  const { folder } = copy;
  const repository = await locateRepository(root);
  const top = topOf(folder, repository);
  const lent = lendTools(hooks, repository.top);
  const site = { ...setting, folder, allowRead: [...(setting.allowRead ?? []), ...lent.reads] };
  let environment: Environment | undefined;
  const close = async (): Promise<void> => {
    await environment?.close();
    await copy.remove();
  };
  try {
    await copy.install();
    environment = await openEnvironment(site);
    if (hooks.installed) await copyHooks(setting, hooks.installed, top, path.join(environment.scratch, "hooks"));
    await runMigrations(environment, rules, setting);
  } catch (thrown) {
    await close();
    throw thrown;
  }
  const { exec, variablesIn, scratch } = environment;
  const variables = { ...variablesIn(), ...lent.variables, ...(await gitVariables(root)), npm_config_yes: "false" };

  async function run(name: HookName, { parent, tree }: Staged, lines: string[], message = ""): Promise<HookRun> {
    const script = [
      `git update-ref "$SPECPROOF_BRANCH" ${parent}`,
      'git symbolic-ref HEAD "$SPECPROOF_BRANCH"',
      `git read-tree --reset -u ${tree}`,
      ...(hooks.installed
        ? ['mkdir -p "$SPECPROOF_HOOKS"', 'cp -RPf "$SPECPROOF_SCRATCH/hooks/." "$SPECPROOF_HOOKS"']
        : []),
      'export PATH="$(git --exec-path):$PATH" GIT_INDEX_FILE=.git/index GIT_EDITOR=:',
      ...lines,
      hooks.commands[name] ?? ":",
    ].join(" &&\n");
    const env = {
      ...variables,
      ...{ SPECPROOF_BRANCH: `refs/heads/${branch}`, SPECPROOF_HOOKS: hooks.installed?.place },
      ...{ SPECPROOF_SCRATCH: scratch, SPECPROOF_MESSAGE: message },
    };
    setting.onGate?.(`the ${name} hook`);
    const ended = await inTurn(await placeOf(site), () =>
      exec(script, { cwd: top, env, timeoutSeconds: rules.timeoutSeconds }),
    );
    const output = ended.timedOut ? "it did not end within the time limit" : localise(ended.output, folder);
    const lacks = [null, 126, 127].includes(ended.exitCode) || (ended.exitCode !== 0 && lacksSomething.test(output));
    // Lefthook's script says this, and succeeds.
    const isUnable = ended.timedOut || lacks || output.includes("Can't find lefthook");
    const outcome = isUnable ? "unable" : ended.exitCode === 0 ? "passed" : "refused";
    const cause = isUnable ? output.split("\n").find((line) => lacksSomething.test(line)) : undefined;
    const hint = isUnable && hooks.text.includes("\r\n") ? " (a hook's file has CRLF line ends)" : "";
    return { outcome, output: briefOutput(cause ?? output) + hint, files: filesNamedIn(output, folder) };
  }

  return {
    async preCommit(staged, own = []) {
      const ran = await run("pre-commit", staged, []);
      return { ...ran, tree: await withFilesIn(root, folder, staged.tree, own) };
    },
    async commitMsg(staged, message) {
      const prepare = hooks.commands["prepare-commit-msg"];
      const lines = [
        `printf %s "$SPECPROOF_MESSAGE" >${messageFile}`,
        ...(prepare ? [`set -- ${messageFile} message`, `{ ${prepare} || :; }`] : []),
        `TZ=UTC0 touch -a -t 197001010000 ${messageFile}`,
        `set -- ${messageFile}`,
      ];
      const ran = await run("commit-msg", staged, lines, message);
      const isUnread = () => fs.statSync(path.join(top, messageFile), { throwIfNoEntry: false })?.atimeMs === 0;
      const seemedUnread = isUnread();
      const left = pathInside(top, messageFile) === messageFile ? readBytes(top, messageFile) : undefined;
      // Where our own reading leaves no trace, nor did the hook's.
      return { ...ran, message: left?.toString() ?? message, wasRead: !seemedUnread || isUnread() };
    },
    close,
  };
}

/** What a hook needs of this machine, to read: programs that it names in full, and the environments that pre-commit has built. */
function lendTools(
  { text, installed, commands }: Hooks,
  top: string,
): { reads: string[]; variables: NodeJS.ProcessEnv } {
  const scripts = installed ? hookNames.map((name) => textOf(path.join(installed.folder, name))).join("\n") : "";
  const folders = scripts.match(/(?<![\w$}).])\/[\w.@+/-]+\/bin(?=\/[\w.-]+)/g) ?? [];
  const outside = folders.filter((folder) => !isWithin(top, folder) && fs.existsSync(folder));
  const usesStore = /pre_commit|\b(pre-commit|prek) (run|hook-impl)/.test(text + Object.values(commands));
  const store = usesStore
    ? [process.env.PRE_COMMIT_HOME ?? "", ...inCache("pre-commit")].find(fs.existsSync)
    : undefined;
  return {
    reads: [...toolchainReads({ PATH: outside.join(path.delimiter) }), ...(store ? [store] : [])],
    variables: { PRE_COMMIT_HOME: store },
  };
}

/** The user's hooks, less those that `base` has a version of. A link to a file of the project leads to the copy's. */
async function copyHooks(
  { root, base }: CopySetting,
  { folder, place }: NonNullable<Hooks["installed"]>,
  copyTop: string,
  target: string,
): Promise<void> {
  const { top } = await locateRepository(root);
  const tracked = new Set(entriesOf(await git(top, ["ls-tree", "-r", "-z", "--name-only", base])));
  const filter = (from: string, to: string): boolean => {
    if (!fs.existsSync(from) || tracked.has(path.join(place, path.relative(folder, from)))) return false;
    const real = pathInside(top, from) ?? "";
    if (tracked.has(real)) fs.symlinkSync(path.join(copyTop, real), to);
    return !tracked.has(real) && !from.endsWith(".sample");
  };
  fs.cpSync(folder, target, { recursive: true, dereference: true, filter });
}

/** Who commits, and the settings that hooks are known to ask for. The rest of git's may hold a token. */
async function gitVariables(root: string): Promise<NodeJS.ProcessEnv> {
  const asked = "^(user\\.(name|email)|core\\.whitespace|(hooks|gerrit)\\.[^.]*)$";
  const own = entriesOf(`${(await tryGit(root, ["config", "-z", "--get-regexp", asked])).stdout}`);
  const settings = ["user.name\nspecproof", "user.email\nspecproof@localhost", ...own];
  const pairs = settings.flatMap((setting, at) => {
    const [key, value = "true"] = setting.split("\n");
    return [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ];
  });
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: `${settings.length}` };
}
