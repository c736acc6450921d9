import { chmodSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { Refusal } from "../../formats/diagnostic.js";
import { readAgentCommand } from "./read-agent-command.js";

const bin = new ScratchProject({ opencode: "", codex: "" });
for (const name of ["opencode", "codex"]) chmodSync(bin.path(name), 0o755);
const read = (command) => readAgentCommand({ command, folder: bin.root }, { PATH: bin.root });

test.each([
  ["opencode", "acp", ["acp"]],
  ["codex -m 'a b'", "headless", ["exec", "--sandbox", "workspace-write", "-m", "a b"]],
  ["opencode run {prompt}", "headless", ["run", "{prompt}"]],
  ["headless:codex -q", "headless", ["-q"]],
  ["acp: ./codex", "acp", []],
])("%s is read as its protocol and arguments", (command, protocol, rest) => {
  const { name, ...found } = read(command);
  expect(found).toMatchObject({ protocol, argv: { building: [bin.path(name), ...rest] } });
});

test.each(["codex | tee log", "acp:", "missing", "constructor"])("%s is refused", (command) => {
  expect(() => read(command)).toThrow(Refusal);
});

test("any text after a program is read or refused, and never changes the program", () => {
  const holds = (text) => {
    try {
      return read(`codex ${text}`).argv.building[0] === bin.path("codex");
    } catch (thrown) {
      return thrown instanceof Refusal;
    }
  };
  fc.assert(fc.property(fc.string(), holds), { seed: 1 });
});
