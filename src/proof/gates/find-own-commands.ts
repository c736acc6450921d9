import path from "node:path";
import { readWorkflows } from "../../environment/read-workflows.js";
import { knownRunners } from "../../runners/index.js";
import type { Runner } from "../../runners/runner.js";
import { innerCommandsOf, unquote } from "../../runners/shell-commands.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { openWrappers } from "./open-wrappers.js";
import { pinScripts } from "./pin-scripts.js";
import { filesIn, scriptsIn } from "./read-package.js";

/** A place where the project itself starts a test runner. */
export interface OwnCommand {
  folder: string;
  runner: Runner;
  /** The one simple command, without its variables. */
  command: string;
  /** Those that are set for it in the script, as `NAME=value`. */
  variables: string[];
}

/** The environment decides paths and addresses, and another platform's tests cannot run here. */
const plainVariable = /^(?!\w*(PATH|HOST|PORT|URL|URI|DSN)=|GO(OS|ARCH)=)\w+=["']?[\w.,/-]+["']?$/;
const onlyNamesRunner = /^(echo|printf|which|command|pip3?|pipx|apt(-get)?|conda|brew)$|^#/;

/** How the CI workflows, and the `make test` or test script of each folder, run tests. */
export async function findOwnCommands(files: ProjectFiles, folders: readonly string[]): Promise<OwnCommand[]> {
  const usual = folders.flatMap((folder) => ["make test", "sh scripts/test.sh"].map((run) => ({ run, folder })));
  const steps = (await readWorkflows(files)).flatMap((job) => job.steps);
  const found: OwnCommand[] = [];
  for (const { run, folder } of [...steps, ...usual]) {
    const lines = run.replace(/^[ \t]*#.*/gm, "").replaceAll("\\\n", " ");
    if (/test|jest|mocha|\bmake\b/.test(lines)) found.push(...(await commandsIn(lines, folder, files)));
  }
  return found;
}

async function commandsIn(script: string, start: string, files: ProjectFiles): Promise<OwnCommand[]> {
  const found: OwnCommand[] = [];
  const exported: string[] = [];
  let folder = start;
  for (const outer of innerCommandsOf(script)) {
    if (outer[0] === "cd") folder = path.posix.join(folder, unquote(outer[1] ?? "."), ".").replace(/\/$/, "");
    const here = filesIn(files, folder);
    const scripts = await scriptsIn(here);
    const opened = await openWrappers(pinScripts(outer.join(" "), scripts), here, scripts);
    for (const words of innerCommandsOf(opened.script)) {
      if (words[0] === "export") exported.push(...words.slice(1));
      const program = words.findIndex((word) => !/^\w+=/.test(word));
      const isMention =
        onlyNamesRunner.test(words[program] ?? "") || words.some((word) => /^(install|add)$/.test(word));
      const runner = isMention ? undefined : knownRunners().find((known) => known.recognises?.(words));
      const variables = [...exported, ...words.slice(0, program)].filter((word) => plainVariable.test(word));
      if (runner) found.push({ folder, runner, command: words.slice(program).join(" "), variables });
    }
  }
  return found;
}
