import { Command, CommanderError } from "commander";
import { outcome } from "../actions/outcome.js";
import { error, Refusal } from "../formats/diagnostic.js";
import { packageVersion } from "../workspace/package-file.js";
import { errorCode } from "../workspace/project-path.js";
import { commands } from "./commands/index.js";
import { print } from "./respond.js";

/** Runs the command that the process's arguments name. */
export async function runProgram(): Promise<void> {
  // A reader such as `head` may leave early, which is no reason to stop work in progress.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (thrown: unknown) => {
      if (errorCode(thrown) !== "EPIPE") throw thrown;
    });
  }

  const program = new Command("specproof")
    .description("A spec goes in, proven commits come out.")
    .version(packageVersion(), "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const addCommand of commands) addCommand(program);
  arrangeHelp(program);

  // `--json` belongs to each command, but is as often typed before one.
  const [first, ...rest] = process.argv.slice(2);
  const words = first === "--json" ? [...rest, ...(rest.length > 0 ? [first] : [])] : process.argv.slice(2);

  try {
    await program.parseAsync(words, { from: "user" });
  } catch (thrown) {
    const json = process.argv.includes("--json");
    if (thrown instanceof Refusal) return print(outcome(2, thrown.diagnostics), json, () => "");
    if (!(thrown instanceof CommanderError)) throw thrown;
    if (thrown.exitCode === 0) return;
    const message = thrown.code === "commander.help" ? "no command given" : thrown.message.replace(/^error: /, "");
    const usage = error("bad_usage", message, { fix: "add --help to see what is accepted" });
    await print(outcome(2, [usage]), json, () => "");
  }
}

const groups = {
  "Build and prove:": ["build", "run", "revise", "verify", "drift", "apply", "undo"],
  "See what happened:": ["status", "report", "ui"],
  "Plan a feature:": ["new", "next", "spec", "answer", "check"],
  "Work with coding agents:": ["install", "mcp", "hook"],
  "Set up and maintain:": ["init", "doctor", "schema", "clean", "worker"],
};

const ending = `
Examples:
  specproof build "add rate limiting to the API"
  specproof verify --base origin/main
  specproof run --help

Exit codes: 0 done, 1 failed, 2 nothing was run, 3 waiting for a person.`;

/** Lists the commands by what they are for, once all have been added. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(groups).flat();
  const place = (command: Command): number => order.indexOf(command.name());
  for (const command of program.commands) {
    const [heading = "Other:"] = Object.entries(groups).find(([, names]) => names.includes(command.name())) ?? [];
    command.helpGroup(heading);
  }
  const usual = program.createHelp();
  program.helpCommand("help [command]", "show a command's help").addHelpText("after", ending);
  program.configureHelp({
    subcommandTerm: (command) => command.name(),
    visibleCommands: (command) =>
      usual
        .visibleCommands(command)
        .filter((one) => one.name() !== "help")
        .sort((a, b) => place(a) - place(b)),
    // The listed items, not the declared ones, set the order of the groups.
    groupItems: (_declared, listed, groupOf) => usual.groupItems(listed, listed, groupOf),
  });
}
