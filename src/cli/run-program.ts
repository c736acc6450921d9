import { Command, CommanderError } from "commander";
import { outcome } from "../actions/outcome.js";
import { error } from "../formats/diagnostic.js";
import { packageVersion } from "../workspace/package-file.js";
import { errorCode } from "../workspace/project-path.js";
import { arrangeHelp } from "./arrange-help.js";
import { print } from "./respond.js";

/** Runs whichever of these commands the process's arguments name. */
export async function runProgram(commands: ((program: Command) => void)[]): Promise<void> {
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
    if (!(thrown instanceof CommanderError)) throw thrown;
    if (thrown.exitCode === 0) return;
    const message = thrown.code === "commander.help" ? "no command given" : thrown.message.replace(/^error: /, "");
    const usage = error("bad_usage", message, { fix: "add --help to see what is accepted" });
    await print(outcome(2, [usage]), process.argv.includes("--json"), () => "");
  }
}
