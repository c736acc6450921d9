import { mapInnerCommands } from "../../runners/shell-commands.js";
import { findProgram } from "../../workspace/find-program.js";
import { isWithin } from "../../workspace/project-path.js";

/** `uv run` and `poetry run` only put the virtualenv first on PATH, where it already is. So they need not be installed. */
export function inVirtualenv(script: string, virtualenv: string | undefined, projectFolder: string): string {
  if (virtualenv === undefined) return script;
  // uv alone ignores an active virtualenv that is not the project's.
  return without(["poetry", ...(isWithin(projectFolder, virtualenv) ? ["uv"] : [])], script);
}

/** A gate's command as it can be typed on this machine. */
export function withoutMissingLaunchers(command: string, folders?: string[]): string {
  return without(
    ["poetry", "uv"].filter((launcher) => !findProgram(launcher, folders)),
    command,
  );
}

function without(launchers: string[], script: string): string {
  return mapInnerCommands(script, (words) => {
    const start = words.findIndex((word) => !/^\w+=/.test(word));
    const [program = "", verb, ...rest] = words.slice(start);
    if (!launchers.includes(program) || verb !== "run") return undefined;
    const command = rest.slice(rest.findIndex((word) => !/^(-q|--(frozen|locked|no-sync|offline|quiet)?)$/.test(word)));
    const [first = "-"] = command;
    if (first.startsWith("-")) return undefined;
    // A virtualenv that borrows the system's packages has no script for them.
    const python = first.endsWith(".py") ? ["python3"] : first === "pytest" ? ["python3", "-m"] : [];
    return [...words.slice(0, start), ...python, ...command].join(" ");
  });
}
