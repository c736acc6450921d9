import picomatch from "picomatch";
import { error, Refusal } from "../../formats/diagnostic.js";
import { inQuotes, mapCommands, unquote } from "../../runners/shell-commands.js";

type Scripts = ReadonlyMap<string, string>;

interface Call {
  names: string[];
  args: string[];
  /** Without its pre- and post-scripts. */
  alone?: boolean;
}

const maxLength = 64 * 1024;
const manager = /^(npm|pnpm|yarn|bun)$/;
/** These take a program, and not a piece of shell. */
const launcher = /^(c8|nyc|dotenv|dotenvx|env-cmd|xvfb-run)$/;
const quietFlags = ["-s", "--silent", "--if-present"];
const ownCommands = ["install", "add", "exec", "dlx", "workspace", "workspaces", "publish", "pack"];

/**
 * The command, with each call of a package script replaced by that script and its pre- and post-scripts.
 *
 * Trying the base's files (`gate-files/`) cannot stand in for this. Only this text shows which runner a script starts,
 * and so gives results by test. And that trial comes after the run and can only raise a concern: with the change's
 * own scripts deciding the run, `"test": "true"` over broken code would no longer fail.
 */
export function pinScripts(command: string, scripts: Scripts, callers: string[] = []): string {
  let inOtherPackage = false;
  const pinned = mapCommands(command, (words) => {
    inOtherPackage ||= words[0] === "cd" || words[0] === "pushd";
    const start = words.findIndex((word) => !/^(\w+=|cross-env$|env$)/.test(word));
    const launched = launcher.test(words[start] ?? "") ? words.findIndex((word) => manager.test(word)) : -1;
    if (launched > start && !inOtherPackage) {
      const inner = words.slice(launched).join(" ");
      const text = pinScripts(inner, scripts, callers);
      return text === inner ? undefined : [...words.slice(0, launched), "sh -c", inQuotes(text)].join(" ");
    }
    const call = inOtherPackage || start < 0 ? undefined : readCall(words.slice(start), scripts);
    if (!call?.names.length || call.names.some((name) => !scripts.has(name) || callers.includes(name))) return;
    const parts = call.names.flatMap((name) =>
      (call.alone ? [name] : [`pre${name}`, name, `post${name}`]).flatMap((stage) => {
        const text = scripts.get(stage);
        if (!text?.trim()) return [];
        return pinScripts([text, ...(stage === name ? call.args : [])].join(" "), scripts, [...callers, name]);
      }),
    );
    const variables = words.slice(0, start).filter((word) => word.includes("="));
    const body = parts.length > 1 ? parts.map(subshell).join(" && ") : (parts[0] ?? ":");
    if (variables.length > 0) return subshell(`export ${variables.join(" ")}\n${body}`);
    return words.join(" ") === command.trim() ? body : subshell(body);
  });
  if (pinned.length <= maxLength) return pinned;
  const details = { file: "package.json", fix: "name a simpler command under gates in specproof.yaml" };
  throw new Refusal(error("gate_too_long", "a gate's scripts come to over 64 KiB when written out", details));
}

/** The line break ends any comment. */
function subshell(script: string): string {
  return `( ${script}\n)`;
}

function readCall([program = "", ...words]: string[], scripts: Scripts): Call | undefined {
  if (["run-s", "run-p", "npm-run-all"].includes(program)) {
    const patterns = words.filter((word) => !/^(-[sp]|--(serial|sequential|parallel|silent))$/.test(word));
    const matches = patterns.map((pattern) => matchScripts(unquote(pattern), scripts));
    return matches.every((names) => names.length > 0) ? { names: matches.flat(), args: [] } : undefined;
  }
  const split = words.includes("--") ? words.indexOf("--") : words.length;
  const own = words.slice(0, split).filter((word) => !quietFlags.includes(word));
  if (program === "node") {
    const [flag, name] = own.flatMap((word) => word.split("="));
    return flag === "--run" && name ? { names: [unquote(name)], args: words.slice(split + 1), alone: true } : undefined;
  }
  if (!manager.test(program)) return undefined;
  const explicit = own[0] === "run" || own[0] === "run-script";
  const [name = "", ...rest] = explicit ? own.slice(1) : own;
  if (!explicit && (program === "npm" ? name !== "test" : ownCommands.includes(name))) return undefined;
  // These are Bun's own test runner and bundler, whatever the scripts are called.
  if (program === "bun" && !explicit && (name === "test" || name === "build")) return undefined;
  // npm keeps the flags before `--` for itself, and they can mean another package: --workspaces, --prefix.
  if (program === "npm" && rest.some((word) => word.startsWith("-"))) return undefined;
  return { names: [unquote(name)], args: [...rest, ...words.slice(split + 1)] };
}

/** In npm-run-all's patterns, a colon separates as a slash does in a path. */
function matchScripts(pattern: string, scripts: Scripts): string[] {
  if (pattern === "") return [];
  const matches = picomatch(pattern.replaceAll(":", "/"));
  return [...scripts.keys()].filter((name) => matches(name.replaceAll(":", "/")));
}
