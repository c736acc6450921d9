import type { Command } from "commander";

const groups = {
  "Build and prove:": ["build", "run", "verify", "apply", "undo"],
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
