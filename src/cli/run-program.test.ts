import { Command } from "commander";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { commands } from "./commands/index.js";
import { arrangeHelp } from "./run-program.js";

function programOf() {
  const program = new Command("specproof").exitOverride();
  for (const addCommand of commands) addCommand(program);
  arrangeHelp(program);
  return program;
}

const withAllBelow = (command) => [command, ...command.commands.flatMap(withAllBelow)];
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function helpOf(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text), getOutHelpWidth: () => 80 }).outputHelp();
  return help;
}

test.each(withAllBelow(programOf()).map((command) => [pathOf(command), command]))(
  "%s --help fits 80 columns, and has examples that parse",
  (_, command) => {
    const lines = helpOf(command).split("\n");
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    if (command.parent) expect(command.description()).toMatch(/^[a-z].*[^.]$/);
    const examples = lines.filter((line) => line.startsWith("  specproof "));
    expect(examples).not.toEqual([]);
    for (const example of examples.filter((line) => !line.endsWith("--help"))) {
      const program = programOf();
      let performed = false;
      for (const one of withAllBelow(program).filter((one) => one.commands.length === 0)) {
        one.action(() => {
          performed = true;
        });
      }
      program.parse(parse(example.split(/ [<>|] /)[0]).slice(1), { from: "user" });
      expect(performed, example).toBe(true);
    }
  },
);

test("every command is listed in a group", () => {
  expect(helpOf(programOf())).not.toContain("Other:");
});
