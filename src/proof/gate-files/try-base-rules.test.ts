import { expect, test } from "vitest";
import { judgeChange, nodeTests } from "../../../test/kit/judge-change.js";

const checker = `import fs from "node:fs";
const text = fs.readFileSync("lib/a.js", "utf8");
const broken = fs.readFileSync(".lintrc", "utf8").split(" ").find((word) => text.includes(word));
if (broken && !text.includes("eslint-disable")) console.log("lib/a.js: no", broken), process.exit(1);
`;
const base = {
  "package.json": { type: "module", scripts: { test: "node --test", lint: "node scripts/lint.js" } },
  "scripts/lint.js": checker,
  ".lintrc": "var eval",
  "lib/a.js": "let a;\n",
  "test/a.test.js": nodeTests("", { adds: "assert.equal(1 + 1, 2);" }),
};

test("of the changed files that a gate reads, the one that it passes by is named", async () => {
  const change = { "lib/a.js": "var a;\n", ".lintrc": "eval", "scripts/lint.js": `// Lints.\n${checker}` };
  expect((await judgeChange(base, change)).evidence).toBe(
    "`npm run lint` passes only with the change's version of .lintrc. With the base's it fails: lib/a.js: no var",
  );
});

test("a comment that a gate passes by is named", async () => {
  const { evidence } = await judgeChange(base, { "lib/a.js": "var a; // eslint-disable-line\n" });
  expect(evidence).toContain("silences it, at lib/a.js:1 `eslint-disable-line`");
});

test("a stricter setting is no concern, and only the gate that read it runs again", async () => {
  const commands = [];
  const onGate = (command) => commands.push(command);
  const { objections } = await judgeChange(base, { ".lintrc": "var eval with" }, { onGate });
  expect(objections).toEqual({});
  expect(commands.slice(commands.lastIndexOf("npm test") + 1)).toEqual(["npm run lint"]);
});
