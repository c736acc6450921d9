import { expect, test } from "vitest";
import { listWidenings } from "./seek-approval.js";

const held = (files, ...checks) => [
  ...listWidenings(
    files.map((file) => ({ file, status: "modified", isLink: false })),
    { checks },
  ).keys(),
];
const concern = (name, file) => ({ name, status: "WARN", findings: [{ file, message: "changed" }] });

test("manifests and what steers tools need approval; code, docs and tests that still hold do not", () => {
  const steering = ["web/package.json", "uv.lock", ".npmrc", ".github/workflows/ci.yml", "Makefile", "vite.config.ts"];
  expect(held([...steering, "src/fee.js", "README.md", ".gitignore", "test/fee.test.js"])).toEqual(steering);
});

test("so does each old test and gate that the proof has a concern about", () => {
  const tests = ["test/a.test.js", "test/b.test.js"];
  expect(held(tests, concern("old_tests_hold", "src/lib.rs"))).toEqual([...tests, "src/lib.rs"]);
  expect(held(["tsconfig.json"], concern("gates_unchanged", "tsconfig.json"))).toEqual(["tsconfig.json"]);
  expect(held([], concern("gates_unchanged"))).toEqual(["gates_unchanged"]);
});
