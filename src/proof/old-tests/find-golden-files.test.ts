import { expect, test } from "vitest";
import { judgeChange, nodeTests } from "../../../test/kit/judge-change.js";

const read = (file) => `fs.readFileSync(${file}, "utf8")`;
const code = (by) => `import fs from "node:fs";\nexport const show = (n) => ${read('"unit.txt"')} + n * ${by};\n`;

test("a file that a test compares with is a concern when it changes with the code, and the code's own data is none", async () => {
  const base = {
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "show.js": code(2),
    "unit.txt": "$",
    "cases/two.out": "$4",
    "test/show.test.js": nodeTests('import fs from "node:fs";\nimport { show } from "../show.js";', {
      shows: `assert.equal(show(2), ${read('"cases/" + "two" + ".out"')});`,
      starts: `assert.ok(show(0).startsWith(${read('"unit.txt"')}));`,
    }),
  };
  const { evidence } = await judgeChange(base, { "show.js": code(3), "unit.txt": "£", "cases/two.out": "£6" });
  expect(evidence).toMatch(/^"shows" \S+ fails with the old content of cases\/two.out, which [^"]*$/);
});
