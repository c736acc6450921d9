import { expect, test } from "vitest";
import { criterion, judgeChange, nodeTests } from "../../../test/kit/judge-change.js";

test("an old test that reads an added fixture proves the change", async () => {
  const imports = 'import fs from "node:fs";\nimport { known } from "../known.js";';
  const body = 'for (const name of fs.readdirSync("test/cases")) assert.ok(known.includes(name));';
  const base = {
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "known.js": 'export const known = ["a"];\n',
    "test/cases/a": "",
    "test/known.test.js": nodeTests(imports, { "every case is known": body }),
  };
  const change = { "known.js": 'export const known = ["a", "b"];\n', "test/cases/b": "" };
  const criteriaTests = [{ criterion: "feat-1/AC1", tests: ["every case is known"] }];
  expect((await judgeChange(base, change, { criteria: [criterion(1)], criteriaTests })).states).toEqual(["proven"]);
});
