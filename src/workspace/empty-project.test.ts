import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { isEmptyProject } from "./empty-project.js";

test.for([
  ["AGENTS.md", true],
  ["LICENSE", true],
  ["agents/planner.py", false],
  ["request-signer/index.js", false],
])("a folder that holds only %s is empty: %s", ([file, isEmpty]) => {
  expect(isEmptyProject(new ScratchProject({ [file]: "" }).root)).toBe(isEmpty);
});
