/** A command that runs one script in several packages of a workspace. */
export interface FanOut {
  script: string;
  args: string[];
  /** Names, folders or globs of either. None means every package. */
  selectors: string[];
}

const everyPackage = /^(--workspaces|-ws|--ws|-r|--recursive)$/;
const harmless =
  /^(--(if-present|silent|parallel|stream|sequential|no-bail|aggregate-output|all|topological(-dev)?|verbose|interlaced)|-[sAptvi]+|--(workspace-)?concurrency=\d+)$/;
const selecting = /^(-w|--workspace|--filter|-F|--scope)(?:=(.*))?$/;
/** pnpm's selectors by dependency, by change and by exclusion. */
const byRelation = /^!|\.\.\.|[[{^]/;
const ownCommands = ["install", "i", "add", "exec", "dlx", "publish", "pack", "update", "list", "info"];

/** Undefined for any other command, and for one with an option whose effect is not known: that is run as written. */
export function readFanOut(words: string[]): FanOut | undefined {
  const split = words.includes("--") ? words.indexOf("--") : words.length;
  const [program = "", ...own] = words.slice(0, split).map((word) => word.replace(/["']/g, ""));
  if (!["npm", "pnpm", "yarn", "lerna"].includes(program)) return undefined;
  let fansOut = program === "lerna" && own[0] === "run";
  if (program === "yarn" && own[0] === "workspaces") {
    fansOut = true;
    own.splice(0, own[1] === "foreach" ? 2 : 1);
  } else if (program === "yarn" && own[0] === "workspace") own[0] = "--workspace";

  const selectors: string[] = [];
  const positional: string[] = [];
  for (let word = own.shift(); word !== undefined; word = own.shift()) {
    // To pnpm, -w means the workspace's root.
    const selector = program === "pnpm" && word === "-w" ? null : selecting.exec(word);
    if (selector) selectors.push(selector[2] ?? own.shift() ?? "");
    else if (everyPackage.test(word)) fansOut = true;
    else if (!word.startsWith("-")) positional.push(word);
    else if (!harmless.test(word)) return undefined;
  }
  const explicit = positional[0] === "run" || positional[0] === "run-script";
  const [script, ...rest] = positional.slice(explicit ? 1 : 0);
  const isScript = explicit || (program === "npm" ? script === "test" : !ownCommands.includes(script ?? ""));
  const understood = rest.length === 0 && selectors.every((selector) => selector && !byRelation.test(selector));
  if (!script || !isScript || !understood || !(fansOut || selectors.length > 0)) return undefined;
  return { script, args: words.slice(split + 1), selectors };
}
