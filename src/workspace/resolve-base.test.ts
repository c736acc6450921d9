import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { resolveBase } from "./resolve-base.js";

function forked() {
  const project = new ScratchProject({ a: "1" }).commit();
  const fork = project.git("rev-parse", "HEAD");
  project.write({ a: "2" }).commit().git("switch", "--quiet", "--create", "work", fork);
  return { project: project.write({ b: "1" }).commit(), fork };
}

test("a branch stands for where HEAD left it, and a commit for itself", async () => {
  const { project, fork } = forked();
  const main = project.git("rev-parse", "main");
  expect((await resolveBase(project.root)).id).toBe(fork);
  expect((await resolveBase(project.root, "main")).id).toBe(fork);
  expect((await resolveBase(project.root, main)).id).toBe(main);
  await expect(resolveBase(project.root, "--all")).rejects.toThrow("there is no revision");
});

test("with no commit the base is the empty tree, and on the default branch it is HEAD", async () => {
  const project = new ScratchProject({ a: "1" });
  project.git("init", "--quiet", "--initial-branch=main");
  expect(project.git("ls-tree", (await resolveBase(project.root)).id)).toBe("");
  expect((await resolveBase(project.commit().root)).id).toBe(project.git("rev-parse", "HEAD"));
});

test("a shallow clone is refused with a command that mends it", async () => {
  const { project, fork } = forked();
  project.git("switch", "--quiet", "main");
  const clone = new ScratchProject();
  clone.git("clone", "--quiet", "--depth=1", "--branch=work", pathToFileURL(project.root).href, ".");
  const { diagnostics } = await resolveBase(clone.root).catch((refusal) => refusal);
  expect(diagnostics[0].code).toBe("shallow_clone");
  clone.git(...diagnostics[0].fix.replaceAll('"', "").split(" ").slice(1));
  expect((await resolveBase(clone.root)).id).toBe(fork);
});
