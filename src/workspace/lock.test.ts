import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { withFileLock } from "./lock.js";
import { writeAtomically } from "./write-atomically.js";

/** Runs `body` in several processes at once. */
function race(project: ScratchProject, processes: number, body: string) {
  const outfile = path.join(project.root, "../racer.cjs");
  const contents = `import fs from "node:fs"; import { withFileLock } from "./lock.js";
    import { writeAtomically } from "./write-atomically.js"; const root = process.cwd(); ${body}`;
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile });
  const start = () => promisify(execFile)(process.execPath, [outfile], { cwd: project.root });
  return Promise.all(Array.from({ length: processes }, start));
}

test("no update is lost among processes, and no write fails for another's", async () => {
  const project = new ScratchProject({ count: "0" });
  const add = 'writeAtomically("count", String(Number(fs.readFileSync("count", "utf8")) + 1))';
  const both = `withFileLock(root, () => withFileLock(root, () => ${add})); writeAtomically("last", "whole");`;
  await race(project, 4, `for (let n = 0; n < 50; n++) { ${both} }`);
  expect([project.read("count"), project.read("last")]).toEqual(["200", "whole"]);
  expect(readdirSync(project.root).filter((name) => name !== ".rstack")).toEqual(["count", "last"]);
});

test("a process that is killed in the middle of a write holds nobody up, and its litter goes", async () => {
  const project = new ScratchProject({ a: "old" });
  const die = 'fs.fsyncSync = () => process.kill(process.pid, "SIGKILL");';
  await expect(race(project, 1, `${die} withFileLock(root, () => writeAtomically("a", "half"));`)).rejects.toThrow();
  expect([project.read("a"), project.exists(".a.specproof-tmp")]).toEqual(["old", true]);
  withFileLock(project.root, () => writeAtomically(project.path("a"), "new"));
  expect(readdirSync(project.root, { recursive: true })).toEqual([".rstack", "a"]);
});

test("the lock leaves nothing in a project that had no bookkeeping, even when the work fails", () => {
  const project = new ScratchProject();
  expect(() => withFileLock(project.root, () => JSON.parse("{"))).toThrow(SyntaxError);
  expect(readdirSync(project.root)).toEqual([]);
});
