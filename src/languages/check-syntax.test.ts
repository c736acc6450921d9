import { spawnSync } from "node:child_process";
import { afterEach, expect, test, vi } from "vitest";
import { checkSyntax } from "./check-syntax.js";

afterEach(() => vi.unstubAllEnvs());

const invalidWith = (text) => ({ kind: "invalid", problem: expect.stringContaining(text) });

async function expectVerdicts(file, good, bad) {
  expect(await checkSyntax(file, good)).toEqual({ kind: "valid" });
  const result = await checkSyntax(file, bad);
  expect(result).toEqual(invalidWith("line 2, column"));
  expect(result).toEqual(invalidWith(`: ${bad.split(/\r?\n/)[1].trim()}`));
}

test.each([
  ["a.js", "await go(<b />);", "// é😀\nlet a: number;"],
  ["a.js", "if (!module.parent) return;", "export let a;\nlet a;"],
  ["a.cjs", "module.exports = 010;", "\nlet = = 1;"],
  ["a.ts", "const a = <T>(b: T) => <T>b;", "\r\ntype = ;"],
  ["a.d.ts", "export const a: 1;", "\nexport const: 1;"],
  ["a.tsx", "const a: B = <b />;", "\nconst a = <b></c>;"],
  ["a.py", "import os\nmatch a:\n    case 1: ...", "if a:\nb()"],
  ["a.py", "type A = int", "a = 1\nreturn a"],
  ["a.json", "\uFEFF{}", "{\n// no\n}"],
  ["app/tsconfig.base.json", '{ // yes\n"a": 1, }', '{\n"a" 1}'],
  ["a.yml", "a: !Ref b\n---\nc: &d 1\ne: *d", "a: 1\na: 2"],
  ["a.yml", "a: 1", "a: 1\nb: *nowhere"],
  ["a.toml", "a = 9007199254740993", "a = 1\nb = = 2"],
])("%s takes %j and locates a fault", expectVerdicts);

test.for([
  ["gofmt", "a.go", "package a\nfunc  f() {}", "package a\nfunc f( {}"],
  ["rustfmt", "a.rs", "mod b;\nasync fn  f() {}", "\nfn f() { let = 1; }"],
  ["bash", "a.sh", "exit 3", "true\nif true; then"],
])("%s checks syntax where it is installed", async ([program, ...texts], { skip }) => {
  if (spawnSync(program, ["--help"]).error) skip();
  await expectVerdicts(...texts);
});

test.skipIf(spawnSync("gofmt", ["--help"]).error)("Go needs its package clause", async () => {
  expect((await checkSyntax("a.go", "func f() {}")).problem).toMatch(/package clause/);
});

test("there is no verdict without a parser", async () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(await checkSyntax("a.go", "{")).toEqual({ kind: "unknown" });
  expect(await checkSyntax("a.zig", "{")).toEqual({ kind: "unknown" });
});

test.each(["a.js", "a.py", "a.json", "a.yml"])("runaway nesting in %s is refused before it is parsed", async (file) => {
  expect((await checkSyntax(file, "[".repeat(100_000))).problem).toMatch(/nested more than/);
});
