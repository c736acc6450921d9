import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { feature, spec, specFile } from "./kit/documents.js";
import { bin, ScratchProject } from "./kit/scratch-project.js";

const checkout = path.resolve(bin, "../..");

/** A project with a spec, and a cache of its own beside it. */
function setUp() {
  const project = new ScratchProject({ [specFile]: spec([feature(1)]) }).commit();
  project.env.XDG_CACHE_HOME = project.path("../cache");
  const folder = project.path("../cache/specproof/code");
  const cached = () => fs.readdirSync(folder).map((name) => path.join(folder, name));
  const options = () => ({ cwd: project.root, env: { ...process.env, ...project.env } });
  const node = async (...args: string[]) => (await promisify(execFile)(process.execPath, args, options())).stdout;
  return { project, folder, cached, node };
}

describe("a quick command", () => {
  const listLoaded = `process.on("exit", () => require("node:fs").writeFileSync("../loaded.json", JSON.stringify({
    builtIns: process.moduleLoadList, files: Object.keys(require.cache) })));`;

  test.each(["status", "next", "check"])("%s loads no package and no slow part of Node", async (command) => {
    const { project, node } = setUp();
    await project.write({ "../list-loaded.cjs": listLoaded }).shell("new", "Hours");

    await node("--require", "../list-loaded.cjs", bin, command);

    const { builtIns, files } = project.readJson("../loaded.json");
    expect(files).toEqual([project.path("../list-loaded.cjs"), bin]);
    expect(builtIns).toContain("NativeModule fs");
    for (const slow of ["child_process", "crypto", "http"]) {
      expect(builtIns).not.toContain(`NativeModule ${slow}`);
    }
  });

  test.each(["status", "next", "check"])("%s is bundled without the parts of zod that it never calls", (command) => {
    // The bundler breaks long lines, within strings too.
    const bundle = fs.readFileSync(path.join(checkout, `dist/quick/${command}.js`), "utf8").replaceAll("\\\n", "");
    expect(bundle).toContain("zod/v4/core/schemas.js");
    expect(bundle).not.toContain("zod/v4/locales/de.js");
  });

  test.each([["status"], ["next"], ["--json", "check"], ["hook", "--help"]])(
    "%s prints what the whole program does, before and after it is cached",
    async (...args) => {
      const { project, node } = setUp();
      await project.write({ [specFile]: { ...spec([feature(1)]), title: "時間 in Zürich" } }).shell("new", "Hours");
      const expected = await node(path.join(checkout, "dist/cli.js"), ...args);
      expect([await node(bin, ...args), await node(bin, ...args)]).toEqual([expected, expected]);
    },
  );
});

describe("the code cache", () => {
  test("is saved by starts that race, and then used as it is", async () => {
    const { cached, node } = setUp();
    const printed = await Promise.all([1, 2, 3].map(() => node(bin, "status")));
    const [file, ...others] = cached();
    const { ino } = fs.statSync(file);

    expect(others).toEqual([]);
    expect(printed).toEqual(Array(3).fill(await node(bin, "status")));
    expect(fs.statSync(file).ino).toBe(ino);
  });

  test("is not used for a bundle that was changed, even to the same length and time", async () => {
    const { project, node } = setUp();
    for (const part of ["package.json", "dist/bin.cjs", "dist/quick/status.js"]) {
      fs.cpSync(path.join(checkout, part), project.path(`../installed/${part}`));
    }
    const bundle = project.path("../installed/dist/quick/status.js");
    fs.utimesSync(bundle, 1, 1);
    expect(await node("../installed/dist/bin.cjs", "status")).toMatch(/^Specs/);

    fs.writeFileSync(bundle, fs.readFileSync(bundle, "utf8").replace('"Specs"', '"SPECS"'));
    fs.utimesSync(bundle, 1, 1);

    expect(await node("../installed/dist/bin.cjs", "status")).toMatch(/^SPECS/);
  });

  test.each<[string, (file: string) => void]>([
    ["cut short", (file) => fs.truncateSync(file, 1000)],
    ["open to other users", (file) => fs.chmodSync(file, 0o666)],
    ["over a day old", (file) => fs.utimesSync(file, 1, 1)],
  ])("is replaced when it is %s", async (_, spoil) => {
    const { cached, node } = setUp();
    const expected = await node(bin, "status");
    const [file] = cached();
    const { ino } = fs.statSync(file);
    spoil(file);

    expect(await node(bin, "status")).toBe(expected);
    expect(fs.statSync(file).ino).not.toBe(ino);
  });

  test("is not kept in a folder that is open to other users", async () => {
    const { folder, cached, node } = setUp();
    fs.mkdirSync(folder, { recursive: true });
    fs.chmodSync(folder, 0o777);
    expect(await node(bin, "status")).toMatch(/^Specs/);
    expect(cached()).toEqual([]);
  });

  test("is not kept inside a project", async () => {
    const { project, node } = setUp();
    project.env.XDG_CACHE_HOME = project.path(".cache");
    expect(await node(bin, "status")).toMatch(/^Specs/);
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("is done without when its folder cannot be made", async () => {
    const { project, node } = setUp();
    project.write({ "../cache": "a file" });
    expect(await node(bin, "status")).toMatch(/^Specs/);
  });

  test("keeps only the newest files", async () => {
    const { folder, cached, node } = setUp();
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (let age = 1; age <= 20; age++) {
      fs.writeFileSync(path.join(folder, `${age}.v8`), "");
      fs.utimesSync(path.join(folder, `${age}.v8`), 100 - age, 100 - age);
    }
    await node(bin, "status");
    expect(cached()).toHaveLength(16);
    expect(cached()).toContain(path.join(folder, "15.v8"));
  });
});
