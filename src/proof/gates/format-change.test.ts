import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { type Files, ScratchProject } from "../../../test/kit/scratch-project.js";
import { snapshotTree } from "../../workspace/snapshot-tree.js";
import { formatChange } from "./format-change.js";

const trim = "perl -pi -e 's/ +$//' *.txt";

async function format(before: Files, change: Files) {
  const project = new ScratchProject(before).commit().write(change);
  const base = project.git("rev-parse", "HEAD");
  const tree = await snapshotTree(project.root, { base });
  const commands: string[] = [];
  const onGate = (command: string) => commands.push(command);
  const result = await formatChange(project.root, { base, tree }, { sandbox: false, onGate });
  const edited = project.git("diff", "--name-only", tree, result).split("\n").filter(Boolean);
  return { edited, commands, read: (file: string) => project.git("show", `${result}:${file}`) };
}

test("only edits to the change's files are kept, and none to a file that the base left unformatted", async () => {
  const { edited, read } = await format(
    { "package.json": { scripts: { format: trim } }, "tidy.txt": "a\n", "untidy.txt": "a \n", "other.txt": "a \n" },
    {
      "package.json": { scripts: { format: "exit 1" } },
      "tidy.txt": "a\nb \nc\n",
      "untidy.txt": "a \nb \n",
      "new one.txt": "a \n",
    },
  );
  expect(edited).toEqual(["new one.txt", "tidy.txt"]);
  expect(read("tidy.txt")).toBe("a\nb\nc");
});

test.each([
  ["there is none", {}, []],
  ["it fails", { "specproof.yaml": `format: ${trim}; exit 1\n` }, [`${trim}; exit 1`]],
  ["it is not installed", { "specproof.yaml": "format: no-such-formatter\n" }, ["no-such-formatter"]],
  ["it removes the file", { "specproof.yaml": "format: rm a.txt\n" }, ["rm a.txt"]],
  ["it only checks", { "package.json": { scripts: { format: "tidy --check ." } } }, []],
  ["it is turned off", { "package.json": { scripts: { format: trim } }, "specproof.yaml": "format: false\n" }, []],
])("nothing changes when %s", async (_, files, commands) => {
  expect(await format({ "README.md": "Hello\n", ...files }, { "a.txt": "a \n" })).toMatchObject({
    edited: [],
    commands,
  });
});

test.each([
  [{ ".prettierrc": "{}" }, "a.ts", ["prettier"]],
  [{ "biome.json": "{}" }, "a.ts", ["biome"]],
  [{ ".pre-commit-config.yaml": "- id: ruff-format\n" }, "a.py", ["ruff"]],
  [{ "pyproject.toml": "[tool.ruff]\n[tool.black]\n" }, "a.py", ["black"]],
  [{ "pyproject.toml": "[tool.ruff]\n" }, "a.py", []],
])("with %j, %s goes to %j", async (files, file, programs) => {
  const { commands } = await format(files, { [file]: "" });
  expect(commands.map((command) => command.split(" ")[0])).toEqual(programs);
});

test.skipIf(spawnSync("gofmt", { input: "" }).error)("gofmt gets a file's name as it is", async () => {
  const { read } = await format({ "go.mod": "module a\n" }, { "-a $b.go": "package a\nvar  x=1\n" });
  expect(read("-a $b.go")).toBe("package a\n\nvar x = 1");
});
