import path from "node:path";
import { commandsOf, inQuotes, mapCommands, unquote } from "../../runners/shell-commands.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { pinScripts } from "./pin-scripts.js";

/** A script with the project's shell scripts and make targets written out, and containers taken off. */
interface Opened {
  script: string;
  /** False where it only shows what runs, as with make's variables, and would not do the same itself. */
  isRunnable: boolean;
  /** What it was opened from needs Docker. */
  leftContainer: boolean;
}

type Scripts = ReadonlyMap<string, string>;

const maxDepth = 4;

/** Shows the commands that a script hides. Paths start where `files` does. */
export async function openWrappers(script: string, files: ProjectFiles, scripts: Scripts, depth = 0): Promise<Opened> {
  const result: Opened = { script, isRunnable: true, leftContainer: false };
  if (depth === maxDepth) return result;
  const open = async (inner: string): Promise<string> => {
    const opened = await openWrappers(pinScripts(inner, scripts), files, scripts, depth + 1);
    result.isRunnable &&= opened.isRunnable;
    result.leftContainer ||= opened.leftContainer;
    return opened.script;
  };
  const read = (file: string): Promise<string | undefined> => files.read(file).catch(() => undefined);

  async function openCommand(words: string[]): Promise<string | undefined> {
    const contained = commandInContainer(words);
    if (contained !== undefined) {
      result.leftContainer = true;
      return contained === "" ? ":" : `( ${await open(contained)}\n)`;
    }
    const target = makeTarget(words);
    const rule = target === undefined ? undefined : readRule((await read("Makefile")) ?? "", target);
    if (rule) {
      result.isRunnable &&= !rule.includes("$");
      return `( ${await open(rule)}\n)`;
    }
    const call = shellCall(words, files.paths);
    const text = call && (await read(call.file));
    if (!call || text === undefined) return undefined;
    const shell = call.shell ?? /^#!.*\b(bash|sh)\b/.exec(text)?.[1];
    if (shell === undefined) return undefined;
    result.isRunnable &&= !/BASH_SOURCE|<</.test(text);
    const stopsAtFailure = /^#!.* -\w*e/.test(text) ? ["-e"] : [];
    const body = inQuotes(await open(text.replace(/^[ \t]*#.*\n/gm, "").replaceAll("\\\n", " ")));
    return [...call.before, shell, ...stopsAtFailure, "-c", body, call.file, ...call.args].join(" ");
  }

  const replacements: (string | undefined)[] = [];
  for (const words of commandsOf(script)) replacements.push(await openCommand(words));
  return { ...result, script: mapCommands(script, () => replacements.shift()) };
}

const takesValue = /^(-[efpuvw]|--(env|env-file|file|name|profile|project-name|user|volume|workdir|entrypoint))$/;

/** What `docker compose run` or `exec` starts. Empty where it only tends services, as the environment does. */
function commandInContainer(words: string[]): string | undefined {
  const start = words[0] === "docker-compose" ? 1 : words[0] === "docker" && words[1] === "compose" ? 2 : undefined;
  if (start === undefined) return undefined;
  const isOperand = (word: string, index: number): boolean =>
    index >= start && !word.startsWith("-") && !takesValue.test(words[index - 1] ?? "");
  const [verb = 0, , program = words.length] = words.flatMap((word, index) => (isOperand(word, index) ? [index] : []));
  if (words[verb] === "run" || words[verb] === "exec") return words.slice(program).join(" ") || undefined;
  // In the foreground, `up` may be what runs the tests.
  return words[verb] !== "up" || words.some((word) => /^(-d|--detach|--wait)$/.test(word)) ? "" : undefined;
}

function makeTarget([program, ...words]: string[]): string | undefined {
  const [target, ...others] = words.filter((word) => !/^(-s|--silent)$/.test(word));
  return program === "make" && others.length === 0 ? target : undefined;
}

/** A target's prerequisites and recipe, as one script. */
function readRule(makefile: string, target: string): string | undefined {
  const rules = makefile.replace(/\\\r?\n\s*/g, " ").matchAll(/^([\w./-]+)[ \t]*:(?!=)([^#\n]*).*\n?((?:\t.*\n?)*)/gm);
  const [, name, needs = "", recipe = ""] = [...rules].find((rule) => rule[1] === target) ?? [];
  if (name === undefined) return undefined;
  const lines = recipe.split("\n").map((line) => line.trim().replace(/^@/, ""));
  const steps = [...(needs.match(/\S+/g) ?? []).map((need) => `make ${need}`), ...lines];
  return steps.flatMap((step) => (step === "" || step.startsWith("#") ? [] : `( ${step}\n)`)).join(" && ") || undefined;
}

interface ShellCall {
  /** Variables, or a launcher such as `uv run`. */
  before: string[];
  shell?: string;
  file: string;
  args: string[];
}

function shellCall(words: string[], paths: readonly string[]): ShellCall | undefined {
  const at = words.findIndex(
    (word, index) => !/^(\w+=|(uv|poetry|pipenv|pdm)$)/.test(word) && (index === 0 || word !== "run"),
  );
  const shell = /^(bash|sh)$/.exec(words[at] ?? "")?.[0];
  const [written = "", ...args] = words.slice(shell ? at + 1 : at);
  const file = path.posix.normalize(unquote(written));
  const isScript = at >= 0 && (shell !== undefined || written.includes("/")) && paths.includes(file);
  return isScript ? { before: words.slice(0, at), shell, file, args } : undefined;
}
