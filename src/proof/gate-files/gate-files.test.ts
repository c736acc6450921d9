import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { listChanges, listTree } from "../../workspace/list-changes.js";
import { revisionFiles } from "../../workspace/project-files.js";
import { snapshotTree } from "../../workspace/snapshot-tree.js";
import type { GateRun } from "../gates/gate.js";
import { watchFiles } from "../gates/watch-files.js";
import { listHarnessEdits } from "../suite/list-harness-edits.js";
import { findSilencers, withoutSilencers } from "./find-silencers.js";
import { followScripts } from "./follow-scripts.js";
import { listGateFiles } from "./list-gate-files.js";
import { readSharedEdit } from "./shared-settings.js";
import { isRefusal } from "./try-base-rules.js";

const runOf = (name, script, more = {}): GateRun => ({
  gate: { name, command: script, script },
  ...{ outcome: "passed", output: "", implicated: [], milliseconds: 0, loadFailures: [], ...more },
});
const edit = (file, before, after) => ({ file, before, after, status: "modified", isLink: false }) as const;

async function gateFilesOf(run: GateRun, before, change) {
  const { root } = new ScratchProject(before).commit().write(change);
  const tree = await snapshotTree(root, { base: "HEAD" });
  const [onBase, changes] = await Promise.all([revisionFiles(root, "HEAD"), listChanges(root, "HEAD", tree)]);
  const harnessEdits = await listHarnessEdits(onBase, [run.gate], changes);
  const project = { root, tree, changes, harnessEdits, files: new Set(await listTree(root, tree)) };
  const files = await listGateFiles(project, run, await followScripts(onBase, run.gate), onBase);
  return files.map(({ file, role }) => `${file} ${role}`);
}

describe("a gate's files", () => {
  test("are its scripts at any depth, and not those that it does not call", async () => {
    const before = {
      Makefile: "include mk/*.mk\n",
      "mk/test.mk": "test:\n\tsh ci/all.sh\n",
      "ci/all.sh": 'sh "$(dirname "$0")/unit.sh"\ncd lib && npm test\n',
      "ci/unit.sh": "node scripts/each.js src/index.js bin/tool\n",
      "lib/package.json": { scripts: { test: "node --test" } },
      ...{ "scripts/each.js": "a", "src/index.js": "a", "ci/release.sh": "a", "bin/tool": "a" },
    };
    const change = Object.fromEntries(Object.keys(before).map((file) => [file, "true\n"]));
    const files = await gateFilesOf(runOf("test", "make test"), before, { ...change, "lib/package.json": {} });
    expect(files).toEqual(
      ["Makefile", "ci/all.sh", "ci/unit.sh", "lib/package.json", "mk/test.mk", "scripts/each.js"].map(
        (file) => `${file} harness`,
      ),
    );
  });

  test("are settings, and not what the code names or needs", async () => {
    const code = { "src/a.js": 'import "../app.config.js";\nread("./rates.json");\n' };
    const needs = { "app.config.js": "", "rates.json": "", "views/a.yaml": "", ".env.test": "", "schema.sql": "" };
    const change = {
      ...needs,
      "biome.json": "",
      "src/.eslintignore": "",
      "package.json": { dependencies: { a: "1" } },
    };
    const files = await gateFilesOf(runOf("lint", "check"), { ...code, "package.json": {} }, change);
    expect(files).toEqual(["biome.json settings", "src/.eslintignore settings"]);
  });

  test("are what its settings import or extend, unless the product or a test uses that too", async () => {
    const imports = [
      "./rules/base.js",
      "@shop/eslint-config/react",
      "./index.js",
      "./src/plugin.js",
      "@shop/config/eslint",
    ];
    const edited = {
      ...{ "rules/strict.js": "a", "rules/old.json": "{}", "packages/eslint-config/react.js": "a" },
      ...{ "index.js": "a", "src/plugin.js": "a", "rules/unused.js": "a", "packages/config/prices.js": "a" },
    };
    const before = {
      ...edited,
      "eslint.config.js": imports.map((name) => `import "${name}";\n`).join(""),
      "rules/base.js": 'import "./strict.js";\n',
      "web/.eslintrc.json": { extends: ["../rules/old.json"] },
      "packages/eslint-config/package.json": {},
      "packages/config/package.json": {},
      "index.test.js": 'import "./index.js";\n',
    };
    const change = Object.fromEntries(Object.keys(edited).map((file) => [file, "b"]));
    expect(await gateFilesOf(runOf("lint", "eslint ."), before, change)).toEqual(
      ["packages/eslint-config/react.js", "rules/old.json", "rules/strict.js"].map((file) => `${file} settings`),
    );
  });

  test("are a checker's script of any name, and its list of excuses", async () => {
    const before = { "style.js": 'read("allowed.txt", "notes.txt");', "allowed.txt": "", "notes.txt": "" };
    const change = { "style.js": "a", "allowed.txt": "a", "notes.txt": "a" };
    const files = await gateFilesOf(runOf("lint", "node style.js"), before, change);
    expect(files).toEqual(["allowed.txt settings", "style.js script"]);
  });

  test("are none when it read none, or when another tool's section changed", async () => {
    const change = { ".editorconfig": "a", "pyproject.toml": "[tool.ruff]\na = 1\n" };
    expect(await gateFilesOf(runOf("test", "pytest", { unread: [".editorconfig"] }), { a: "" }, change)).toEqual([]);
  });
});

test("each gate is seen to read and write its own files", async () => {
  const project = new ScratchProject({ a: "a", b: "b" });
  const runs = await watchFiles({ folder: project.root }, ["a", "b", "gone"], async (onGate) => {
    onGate("one");
    readFileSync(project.path("a"));
    onGate("two");
    await new Promise((resolve) => setTimeout(resolve, 20));
    writeFileSync(project.path("b"), "b");
    return [runOf("lint", "one"), runOf("test", "two")];
  });
  expect(runs.map(({ wrote }) => wrote)).toEqual([[], ["b"]]);
  const keepsAccessTimes = runs[1]?.unread?.length !== 0;
  expect(runs[0]?.unread).toEqual(keepsAccessTimes ? ["b"] : []);
});

test("a shared file gets the base's rules, and keeps what the code needs", () => {
  const restored = (file, before, after) =>
    JSON.parse(readSharedEdit(edit(file, JSON.stringify(before), JSON.stringify(after)))?.restored ?? "");
  const [dependencies, paths] = [{ ms: "2" }, { "@/*": ["src/*"] }];
  expect(restored("package.json", { c8: { lines: 90 } }, { c8: {}, dependencies })).toMatchObject({
    c8: { lines: 90 },
    dependencies,
  });
  expect(restored("tsconfig.json", { compilerOptions: { strict: true } }, { compilerOptions: { paths } })).toEqual({
    compilerOptions: { paths, strict: true },
  });
  const toml = (version, bar) => `[tool.poetry]\nversion = "${version}"\n[tool.coverage.report]\nfail_under = ${bar}\n`;
  expect(readSharedEdit(edit("pyproject.toml", toml(1, 90), toml(2, 10)))).toEqual({
    tools: ["coverage"],
    restored: toml(2, 90),
  });
});

const result = (status, output = "") => ({ fullName: "adds", status, output });

test.each([
  ["a threshold is missed", "test", "settings", { tests: [result("passed")] }, true],
  ["a test that was left out fails", "test", "settings", { tests: [{ ...result("failed"), fullName: "b" }] }, true],
  ["a test fails without the change's set-up", "test", "harness", { tests: [result("failed")] }, true],
  ["a test needs the new settings", "test", "settings", { tests: [result("failed")] }, false],
  ["a test needs a new global", "test", "harness", { tests: [result("failed", "x is not defined")] }, false],
  ["a test does not load", "test", "harness", { loadFailures: [{ file: "a.test.js" }] }, false],
  ["a rule is broken", "lint", "settings", { implicated: ["src/a.js"] }, true],
  ["an alias is unknown", "lint", "settings", { output: "Unable to resolve path to module '@/a'" }, false],
  ["the old settings are badly formatted", "lint", "settings", { implicated: ["rules.json"] }, false],
  ["the bundler lacks a plugin", "build", "settings", { output: "Unexpected token" }, false],
])("with the base's files, %s", (_, name, role, more, expected) => {
  const [passed, again] = [{ tests: [result("passed")] }, { outcome: "failed", ...more }];
  const files = [{ file: "rules.json", role }] as never;
  expect(isRefusal(runOf(name, "", passed), runOf(name, "", again), files, false)).toBe(expected);
});

test.each([
  ["a.js", "", "/* eslint-disable */\nvar a;", "/* xxxxxxxxxxxxxx */\nvar a;"],
  ["a.js", "", '/* eslint no-var: "off" */', '/* xxxxxx no-var: "off" */'],
  ["a.py", "a()  # noqa\n", "a()  # noqa\nb()  # noqa\n", "a()  # noqa\nb()  # xxxx\n"],
  ["a.rs", "", "#[allow(dead_code)]\nfn a() {}", "fn a() {}"],
  ["a.vue", "", "<!-- eslint-disable -->", "<!-- xxxxxxxxxxxxxx -->"],
  ["a.py", "a()  # type: ignore\n", "b(1)  # type: ignore\n", undefined],
  ["a.js", "", 'const a = "// eslint-disable";', undefined],
  ["a.js", "", "// @generated\n/* eslint-disable */", undefined],
  ["a.test.ts", "", "// @ts-expect-error\na(1);", undefined],
])("in %s, %j that becomes %j is tried as %j", async (file, before, after, tried) => {
  const changes = [edit(file, before, after)];
  expect(withoutSilencers(changes, await findSilencers(changes))[0]?.restored).toBe(tried);
});

test("a comment that moves to another file is not added", async () => {
  const line = "a() // nolint:errcheck\n";
  expect(await findSilencers([edit("a.go", line, ""), edit("b.go", "", line)])).toEqual([]);
});

test.each([
  ["a.js", "a();\n", "// @generated\n/* eslint-disable */\na();\n", 1],
  ["a.js", "// @generated\na();\n", "// @generated\n/* eslint-disable */\na();\n", 0],
  ["a.js", "a();\n", "/* global a, b:writable */\na();\n", 1],
  ["a.js", "a();\n", "/* global state is kept here */\na();\n", 0],
  ["a.py", "a()\n", "# mypy: allow-untyped-defs\n# pyright: reportAny=false\na()\n", 2],
])("in %s, from %j to %j adds %i silencers", async (file, before, after, added) => {
  expect(await findSilencers([edit(file, before, after)])).toHaveLength(added);
});
