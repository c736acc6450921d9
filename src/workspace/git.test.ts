import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { git, locateRepository, tryGit } from "./git.js";

test("git is asked once what an id holds, and each time what a name holds", async () => {
  const project = new ScratchProject({ "a.txt": "one" }).commit();
  const read = (revision) => tryGit(project.root, ["cat-file", "blob", `${revision}:./a.txt`]);
  const id = project.git("rev-parse", "HEAD");
  expect(await read(id)).toBe(await read(id));
  await read("HEAD");
  project.write({ "a.txt": "two" }).commit();
  expect(`${(await read(id)).stdout} ${(await read("HEAD")).stdout}`).toBe("one two");
});

test("an object that was missing is found once it has arrived", async () => {
  const project = new ScratchProject({ "a.txt": "one" }).commit().write({ "a.txt": "two" });
  const read = ["cat-file", "blob", project.git("hash-object", "a.txt")];
  expect((await tryGit(project.root, read)).ok).toBe(false);
  expect(await git(project.commit().root, read)).toBe("two");
});

test("a folder is located anew when a repository appears in it or goes", async () => {
  const project = new ScratchProject({ "app/a.txt": "one" }).commit();
  const prefix = async () => (await locateRepository(project.path("app"))).prefix;
  expect(await prefix()).toBe("app/");
  project.git("init", "--quiet", "app");
  expect(await prefix()).toBe("");
  project.write({ "app/.git": null });
  expect(await prefix()).toBe("app/");
  project.write({ ".git": null });
  await expect(prefix()).rejects.toThrow("not a git repository");
});
