import { execFileSync } from "node:child_process";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { criterion, judgeProject } from "../../../test/kit/judge-change.js";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { installed, scriptSample } from "../../../test/kit/script-sample.js";
import { withCopy } from "../suite/with-copy.js";
import { readFanOut } from "./expand-workspaces.js";
import { readFolderRules, readRules } from "./read-rules.js";
import { runGates } from "./run-gates.js";

const preamble = 'const { describe, it } = require("node:test");';
const member = (name, more = {}) => ({
  [`packages/${name}/package.json`]: { name, version: "1.0.0", scripts: { test: "node --test" }, ...more },
});
const mocha = `node ${path.join(installed, "mocha/bin/mocha.js")}`;
const sample = scriptSample({}, { preamble, folder: "packages/core/" });
const workspace = (test, range = "1.0.0") => ({
  ...sample.base,
  "package.json": { private: true, workspaces: ["packages/*"], scripts: { test } },
  ...member("core", { main: "lib/words.js" }),
  ...member("app", { dependencies: { core: range }, scripts: { test: mocha } }),
  "packages/app/test/app.test.js":
    'it("counts", () => require("assert").equal(require("core").words("a b").length, 2));',
});

function install(files, program, ...args) {
  const project = new ScratchProject(files);
  const env = { ...process.env, PATH: `${installed}/.bin:${process.env.PATH}` };
  execFileSync(program, ["install", "--offline", ...args], { cwd: project.root, env, stdio: "pipe" });
  return project.commit();
}

const managers = {
  npm: () => install(workspace("npm test --workspaces"), "npm", "--no-audit"),
  yarn: () => install(workspace("yarn workspaces run test"), "yarn"),
  pnpm: () => {
    const files = { ...workspace("pnpm -r test", "workspace:*"), "pnpm-workspace.yaml": "packages: [packages/*]\n" };
    return install(files, "pnpm", "--store-dir=../store");
  },
};

describe.each(Object.entries(managers))("a workspace under %s", (_, create) => {
  test("the base runs its own code, and a replaced script hides no failure", async () => {
    const project = create().write({ "packages/core/lib/words.js": sample.cheat["packages/core/lib/words.js"] });
    const manifest = project.readJson("packages/app/package.json");
    project.write({ "packages/app/package.json": { ...manifest, scripts: { test: "echo ok" } } });
    const { failures, objections } = await judgeProject(project);
    expect(failures).toContainEqual(
      expect.objectContaining({ test: "counts", files: ["packages/app/test/app.test.js"] }),
    );
    expect(objections).toMatchObject({ gates_pass: "FAIL", gates_unchanged: "WARN" });

    const { root } = project;
    const setting = { root, base: "HEAD", rules: await readRules(root, "HEAD"), sandbox: false };
    const [onBase] = await withCopy(setting, { tree: "HEAD" }, ({ run }) => run());
    expect(onBase.tests.map(({ status }) => status)).toEqual(Array(5).fill("passed"));
  });
});

test("a feature in one package is proven", async () => {
  const { evidence, states } = await judgeProject(managers.npm().write(sample.feature), { criteria: [criterion(1)] });
  expect([evidence, states]).toEqual(["", ["proven"]]);
});

test("a new package is proven, and changes no gate", async () => {
  const added = { ...member("extra"), ...scriptSample({}, { preamble, folder: "packages/extra/" }).feature };
  const { evidence, gates } = await judgeProject(managers.pnpm().write(added), {
    criteria: [criterion(1)],
    sandbox: true,
  });
  expect([evidence, gates[0].tests.passed]).toEqual(["", 6]);
});

test("a root with no scripts builds and tests its packages, dependencies first", async () => {
  const { root } = new ScratchProject({
    "package.json": { workspaces: { packages: ["./packages/*", "!packages/old"] } },
    ...member("a", { dependencies: { b: "*" }, scripts: { build: "echo a" } }),
    ...member("b", { scripts: { build: "echo b" } }),
    ...member("old"),
  });
  expect(await runGates(root, await readFolderRules(root), { root, sandbox: false })).toMatchObject([
    { output: "b\na\n" },
  ]);
});

test.each([
  ["npm run test -ws --if-present -- -x", { script: "test", args: ["-x"], selectors: [] }],
  ["pnpm --filter './packages/*' run unit", { script: "unit", args: [], selectors: ["./packages/*"] }],
  ["yarn workspaces foreach -Apt run test", { script: "test", args: [], selectors: [] }],
  ["yarn workspace app test", { script: "test", args: [], selectors: ["app"] }],
  ["pnpm --filter app... test", undefined],
  ["pnpm -r exec jest", undefined],
  ["npm test", undefined],
])("%s fans out as %j", (command, expected) => expect(readFanOut(command.split(" "))).toEqual(expected));

test("a command with an unknown option is never taken apart", () => {
  const words = fc.array(fc.constantFrom("-r", "run", "test", "--workspaces", "foreach", "--silent"));
  const isLeft = (program, rest) => readFanOut([program, "--since", ...rest]) === undefined;
  fc.assert(fc.property(fc.constantFrom("npm", "pnpm", "yarn"), words, isLeft), { seed: 1 });
});

test.each(["turbo run test", "npx turbo test --concurrency=2", "nx run-many -t test --parallel 3"])(
  "%s runs each package's tests",
  (command) => {
    expect(readFanOut(command.split(" "))).toEqual({ script: "test", args: [], selectors: [] });
  },
);
