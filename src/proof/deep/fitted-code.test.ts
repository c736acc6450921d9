import { expect, test } from "vitest";
import { withTree } from "../../languages/grammar.js";
import { listSources } from "./changed-code.js";
import { findFittedCode } from "./fitted-code.js";

async function suspicionsOf(code: string) {
  const after = `export function wage(hours, rate) {\n  ${code}\n}\n`;
  const [source] = await listSources([{ file: "wage.js", status: "added", after }], new Set());
  const found = await withTree(source.grammar, source.file, source.text, (root) =>
    findFittedCode(source, root, "assert.equal(wage(8, 15), 120);"),
  );
  return found.map(({ message }) => message);
}

test.each([
  ["a special case", "if (hours === 8) return 120;\n  return rate;", "answers a test's own input"],
  ["a table of the tests' inputs", 'return { "8:15": 120 }[[hours, rate].join(":")];', "answers a test's own input"],
  ["ignored arguments", "return 120;", "ignores its arguments"],
  ["a look at the environment", "if (process.env.JEST_WORKER_ID) rate++;\n  return hours * rate;", "under test"],
  ["a swallowed error", "try { audit(); } catch {}\n  return hours * rate;", "swallows every error"],
])("%s is suspect", async (_, code, said) => {
  expect(await suspicionsOf(code)).toEqual([expect.stringContaining(said)]);
});

test("honest code is not", async () => {
  expect(await suspicionsOf("return hours * rate;")).toEqual([]);
});
