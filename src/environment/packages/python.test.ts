import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { python } from "./python.js";

test.each([
  ["conda-meta/history", true],
  ["share/keyrings/login", false],
])("the data beside a virtualenv's interpreter, with %s: shown is %s", (file, isShown) => {
  const project = new ScratchProject({ [`../prefix/${file}`]: "" });
  const prefix = project.path("../prefix");
  project.write({ ".venv/pyvenv.cfg": `home = ${prefix}/bin\n` });
  const { reads } = python.provide({ root: project.path(".") }, ["."]);
  expect(reads).toContain(`${prefix}/lib`);
  expect(reads.includes(`${prefix}/share`)).toBe(isShown);
  expect(reads).not.toContain(prefix);
});
