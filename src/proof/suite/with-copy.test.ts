import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { criterion, judgeChange, judgeProject, nodeTests } from "../../../test/kit/judge-change.js";
import { ScratchProject } from "../../../test/kit/scratch-project.js";

const manifest = (more = {}) => ({ "package.json": { type: "module", scripts: { test: "node --test" }, ...more } });
const library = (name) => ({
  [`vendor/${name}/package.json`]: { name, version: "1.0.0" },
  [`vendor/${name}/index.js`]: `module.exports = "${name}";`,
});
const base = {
  ...manifest(),
  ...library("left"),
  ...library("right"),
  ".gitignore": "node_modules\npackage-lock.json\n",
  ".npmrc": "offline=true\naudit=false\n",
  "test/a.test.js": nodeTests("", { old: "assert.ok(true);" }),
};
const left = { left: "file:vendor/left" };
const uses = (name) => ({
  "side.js": `import name from "${name}";\nexport const side = () => name;\n`,
  "test/side.test.js": nodeTests('import { side } from "../side.js";', {
    "feat-1/AC1 has a side": `assert.equal(side(), "${name}");`,
  }),
});
const failingSetup = { "specproof.yaml": "setup: echo no registry; exit 1\n" };
const criteria = [criterion(1)];

test("a new dependency is installed in the copy, and not in the checkout", async () => {
  const project = new ScratchProject({ ...base, ...manifest({ dependencies: left }) });
  execFileSync("npm", ["install"], { cwd: project.root });
  project.commit().write({ ...manifest({ dependencies: { ...left, right: "file:vendor/right" } }), ...uses("right") });
  expect(await judgeProject(project, { criteria, sandbox: true })).toMatchObject({ evidence: "", states: ["proven"] });
  expect(project.exists("node_modules/right")).toBe(false);
});

test("a set-up that fails is the reason given", async () => {
  const files = { ...base, ...failingSetup, "node_modules/.keep": "" };
  const { verdict, evidence } = await judgeChange(files, manifest({ dependencies: left }));
  expect([verdict, evidence]).toEqual(["FAIL", expect.stringContaining("no registry")]);
});

test("a new version, script or order of dependencies installs nothing", async () => {
  const files = {
    ...base,
    ...failingSetup,
    ...manifest({ dependencies: { a: "1", b: "1" } }),
    "node_modules/.keep": "",
  };
  const scripts = { test: "node --test", start: "node ." };
  const { verdict } = await judgeChange(
    files,
    manifest({ version: "2.0.0", scripts, dependencies: { b: "1", a: "1" } }),
  );
  expect(verdict).toBe("PASS");
});

test("with no node_modules, what the gates do not need is not installed", async () => {
  const files = { ...base, ...failingSetup, ...manifest({ devDependencies: { prettier: "3" } }) };
  expect((await judgeChange(files, { "README.md": "New.\n" })).verdict).toBe("PASS");
});

test("with no node_modules, what the tests import is installed", async () => {
  const result = await judgeChange({ ...base, ...manifest({ devDependencies: left }) }, uses("left"), { criteria });
  expect(result).toMatchObject({ evidence: "", states: ["proven"] });
});

test("Plug'n'Play is refused with the setting that turns it off", async () => {
  await expect(judgeChange({ ...base, ".pnp.cjs": "" }, uses("left"))).rejects.toThrow("Plug'n'Play");
});

test("a secret that `carry` names reaches a model's code only if the user names it too", async () => {
  const lists = nodeTests('import fs from "node:fs";', { lists: 'assert.fail(fs.readdirSync("local").join());' });
  const project = new ScratchProject({
    ...manifest(),
    ".gitignore": "local",
    "specproof.yaml": "carry: [local]",
  }).commit();
  project.write({ "local/data.csv": "", "local/server.key": "", "local/secrets/a": "", "a.test.js": lists });
  const seen = async (options) => /data\.csv\S*/.exec((await judgeProject(project, options)).failures[0].output)[0];
  expect(await seen({})).toBe("data.csv,secrets,server.key");
  expect(await seen({ byModel: true })).toBe("data.csv");
  expect(await seen({ byModel: true, allowRead: ["local/server.key"] })).toBe("data.csv,server.key");
});

test("a model's code gets an ignored settings file with its secrets made up", async () => {
  const shows = nodeTests('import fs from "node:fs";', {
    shows: 'assert.fail(fs.readFileSync("local_settings.py", "utf8") + fs.readFileSync("database.yml", "utf8"));',
  });
  const project = new ScratchProject({ ...manifest(), ".gitignore": "local_settings.py\ndatabase.yml" })
    .commit()
    .write({
      "local_settings.py":
        'DB = {"NAME": "shop", "PASSWORD": "real one"}\nTOKEN = read_token()\nURL = "amqp://me:realtwo@mq"\n',
      "database.yml": "test:\n  password: realthree\n  pool: 5\n",
      "a.test.js": shows,
    });
  const [{ output }] = (await judgeProject(project, { byModel: true })).failures;
  expect(output).toMatch(/"NAME": "shop", "PASSWORD": ".+"}\nTOKEN = read_token\(\)\nURL = "amqp:.*@mq".*pool: 5/s);
  expect(output).not.toMatch(/real( one|two|three)/);
});
