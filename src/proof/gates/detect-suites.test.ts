import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { readFolderRules } from "./read-rules.js";
import { pairGates, settingsOf, splitBySuite, suitesOf, testCommandOf } from "./suites.js";

const rulesOf = (files) => readFolderRules(new ScratchProject(files).root);
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`${folder}/${file}`, text]));
const js = (test = "vitest", more = {}) => ({ "package.json": { scripts: { test, ...more } }, "src/a.test.js": "" });
const python = { "pyproject.toml": "", "tests/test_a.py": "def test_a(): pass" };
const go = { "go.mod": "", "a_test.go": "" };
const ci = (...steps) => ({ ".github/workflows/ci.yml": JSON.stringify({ jobs: { test: { steps } } }) });
const workspace = (scripts) => ({ "package.json": { workspaces: ["web"], scripts } });
const [backend, web] = ["pytest: cd backend && python3 -m pytest", "vitest: cd web && npm test"];

test.each([
  ["a backend and a frontend", { ...under("backend", python), ...under("web", js()) }, [backend, web]],
  [
    "another language below the top",
    { ...js(), ...under("s/api", go) },
    ["vitest: npm test", "go: cd s/api && go test ./..."],
  ],
  ["two languages in one folder", { ...js(), ...python }, ["vitest: npm test", "pytest: python3 -m pytest"]],
  ["a script that runs both", { ...js("vitest && pytest"), ...python }, ["vitest: npm test"]],
  [
    "examples and fixtures",
    { ...go, ...under("examples/a", js()), ...under("testdata/b", python) },
    ["go: go test ./..."],
  ],
  ["a project with no tests", { ...go, "web/package.json": { scripts: { test: "jest" } } }, ["go: go test ./..."]],
  ["a package installed from above", { ...js("jest"), ...under("web", js()) }, ["jest: npm test"]],
  [
    "a package with its own lockfile",
    { ...js("jest"), ...under("web", js()), "web/package-lock.json": "" },
    ["jest: npm test", web],
  ],
  ["a workspace's member", { ...workspace({ test: "npm test -ws" }), ...under("web", js()) }, ["vitest: npm test"]],
  [
    "a top that only delegates",
    { "package.json": { scripts: { test: "npm test --prefix web" } }, ...under("web", js()) },
    [web],
  ],
  ["a Python workspace", { "pyproject.toml": "[tool.uv.workspace]", ...under("backend", python) }, [backend]],
  [
    "pytest set up at the top",
    { "pytest.ini": "[pytest]", ...under("backend", python) },
    ["pytest: python3 -m pytest"],
  ],
  ["tests behind a build tag", { ...go, "a_test.go": "//go:build all\n" }, ["go: go test -tags=all ./..."]],
  ["some tests behind one", { ...go, "b_test.go": "//go:build slow\n" }, ["go: go test ./..."]],
  ["go.work", { "go.work": "use ./api", ...under("api", go) }, ["go: go test ./api/..."]],
  [
    "a folder that only CI names",
    { "backend/test_a.py": "def test_a(): pass", ...ci({ run: "cd backend && pytest" }) },
    [backend],
  ],
  [
    "a command that only CI has",
    { ...js(""), ...ci({ run: "npm i jest" }, { run: "npx vitest run" }) },
    ["vitest: npx vitest run"],
  ],
  [
    "a variable in make",
    { ...python, Makefile: "test:\n\t@export A=t && pytest --cov\n" },
    ["pytest: A=t python3 -m pytest"],
  ],
  ["packages that take turns", { ...go, ...ci({ run: "go test -race -p 1 ./..." }) }, ["go: go test ./... -p 1"]],
  ["a variant in CI", { ...go, ...ci({ run: "A=1 go test ./..." }, { run: "go test ./..." }) }, ["go: go test ./..."]],
  ["unit tests beside browser tests", js("playwright test", { "test:unit": "jest" }), ["jest: npm run test:unit"]],
])("suites are found for %s", async (_, files, expected) => {
  expect(suitesOf(await rulesOf(files)).map(({ runner, command }) => `${runner}: ${command}`)).toEqual(expected);
});

test.each([
  [js("docker compose -f a.yml run --rm -e A=1 app npm run unit", { unit: "jest -i" }), "jest", /^\( jest -i\s+\)$/],
  [{ ...js("sh t.sh"), "t.sh": "# it's a test\nmocha 'a b'\n" }, "mocha", /^sh -c 'mocha /],
  [{ ...js("make test"), Makefile: "test: seed\n\tmocha\nseed:\n\tnode seed\n" }, "mocha", /node seed.*mocha/s],
  [{ ...js("make test"), Makefile: "test:\n\t$(RUN) coverage run -m pytest\n" }, "pytest", /^make test$/],
  [{ ...js("make test"), Makefile: "test:\n\tmocha $(FLAGS)\n" }, undefined, /^make test$/],
  [js("c8 npm run unit", { unit: 'glob -c "tsx --test" "test/*.ts"' }), "node:test", /^c8 sh -c 'glob/],
  [js("node --run unit -- -i", { preunit: "no", unit: "jest" }), "jest", /^jest -i$/],
  [js("docker compose up -d db && jest"), "jest", /^: && jest$/],
  [js("docker compose run checks && jest"), "jest", /^docker compose run checks/],
  [js("bun run unit", { unit: "jest" }), "jest", /^jest$/],
])("the runner behind %j is %s", async (files, runner, script) => {
  expect((await rulesOf(files)).gates).toMatchObject([{ script: expect.stringMatching(script) }]);
  expect((await rulesOf(files)).gates[0].runner).toBe(runner);
});

test("browser tests are left out, also behind a workspace's script", async () => {
  const top = workspace({ test: "bun run --filter ./web test", lint: "npm run lint -ws" });
  const rules = await rulesOf({
    ...top,
    ...under("web", js("bunx cypress run", { lint: "l", build: "b" })),
    ...under("backend", python),
  });
  expect(rules.gates).toHaveLength(1);
  expect(testCommandOf(rules)).toBe("cd backend && python3 -m pytest");
  expect(rules.leftOut).toEqual([{ folder: "web", script: "bunx cypress run" }]);
});

test("each suite's own checks are gates, and written as settings they read the same", async () => {
  const files = {
    ...js(),
    ...python,
    ...under("apps/my web", js("jest", { build: "b", lint: "l" })),
    "apps/my web/yarn.lock": "",
  };
  const { gates } = await rulesOf(files);
  expect(gates.map(({ name, suite }) => `${name} ${suite}`)).toEqual([
    ...["build apps/my web", "lint apps/my web"],
    ...["test undefined", "test python", "test apps/my web"],
  ]);
  expect((await rulesOf({ ...files, "specproof.yaml": JSON.stringify({ gates: settingsOf(gates) }) })).gates).toEqual(
    gates,
  );
});

test("a suite's folder lies in the project", async () => {
  const settings = "gates:\n  test:\n    - a\n    - { command: b, folder: x/../.. }\n";
  await expect(rulesOf({ "specproof.yaml": settings })).rejects.toThrow("gates.test[1].folder must be a folder inside");
});

test("a suite is known again when another joins its folder", async () => {
  const [before, after] = [await rulesOf(python), await rulesOf({ ...python, ...js() })];
  expect([...pairGates(before.gates, after.gates).values()]).toMatchObject([{ runner: "pytest" }]);
});

test("test files go to the suites that can run them", async () => {
  const { gates } = await rulesOf({ ...go, ...under("api", go), ...under("web", js()), ...under("backend", python) });
  const shares = splitBySuite(gates, ["api/a_test.go", "web/src/a.test.js"], ".");
  expect([...shares].map(([{ suite }, files]) => `${suite}: ${files}`)).toEqual([
    "api: api/a_test.go",
    "web: web/src/a.test.js",
  ]);
});
