import { expect, test } from "vitest";
import { judgeGeneratedFiles } from "./generated-files.js";

const edit = (file, before, after) => ({ file, before, after, status: "modified", isLink: false }) as const;
const generated = (header, file = "src/limits.js") =>
  edit(file, `${header}\nexport const limit = 5;\n`, `${header}\nexport const limit = 5, burstSize = 7;\n`);
const [named, unnamed] = ["// Generated from limits.json. Do not edit.", "// @generated"];
const unrelated = edit("src/cart.js", "total();", "total(prices);");
const related = edit("src/model.js", "", "burst_size");

test.each([
  ["alone", [generated(unnamed)], "WARN"],
  ["with code that has nothing to do with it", [generated(unnamed), unrelated], "WARN"],
  ["with its caller, while its source stays", [generated(named), related], "WARN"],
  ["with its source", [generated(named), edit("limits.json", "{}", "[]")], "PASS"],
  ["with code that it may be made from", [generated(unnamed), related], "PASS"],
  ["with its generator", [generated(named), edit("scripts/make.js", "a", "b")], "PASS"],
  ["by a newer generator", [edit("a.go", "// @generated v1.2\na", "// @generated v1.3\nb")], "PASS"],
  ["as a lockfile", [generated("# @generated", "Cargo.lock")], undefined],
  ["when only its code speaks of that", [generated('const header = "@generated";')], undefined],
])("a generated file that changes %s", (_, changes, status) => {
  expect(judgeGeneratedFiles({ changes, files: new Set(["limits.json"]) })?.status).toBe(status);
});
