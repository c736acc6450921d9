import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { mayCall } from "./run-over-acp.js";

const copy = new ScratchProject();
symlinkSync("..", copy.path("out"));
const at = (path) => ({ locations: [{ path }] });

test.each([
  ["building", { kind: "edit", ...at("src/a.js") }, true],
  ["building", { kind: "execute", rawInput: { command: "npm test" } }, true],
  ["building", { kind: "edit" }, false],
  ["building", { kind: "read", ...at("out/a.js") }, false],
  ["building", { kind: "delete", ...at(".git/config") }, false],
  ["building", { kind: "execute", rawInput: { cwd: ".." } }, false],
  ["building", { kind: "edit", content: [{ type: "diff", path: "../a", newText: "" }] }, false],
  ["answering", { kind: "read", ...at("src/a.js") }, true],
  ["answering", { kind: "edit", ...at("src/a.js") }, false],
  ["answering", { kind: "execute" }, false],
])("while %s, %j is allowed: %s", (errand, call, allowed) => {
  expect(mayCall({ folder: copy.root, errand }, { toolCallId: "1", ...call })).toBe(allowed);
});
