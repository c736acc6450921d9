import { expect, test } from "vitest";
import { judgeChange, nodeTests } from "../../../test/kit/judge-change.js";

const [greet, part] = ['export const greet = (user) => "Hi " + user.name();\n', 'export const part = () => "Bye";\n'];
const tests = ({
  fake = 'name: () => "Al"',
  says = "Hi Al",
  parts = true,
  check = `assert.equal(greet(user), "${says}");`,
} = {}) => ({
  "test/a.test.js": nodeTests(`import { greet${parts ? ", part" : ""} } from "../a.js";\nconst user = {\n${fake}\n};`, {
    greets: check,
    ...(parts && { parts: 'assert.equal(part(), "Bye");' }),
  }),
});
const base = { "package.json": { type: "module", scripts: { test: "node --test" } }, "a.js": greet + part, ...tests() };
const titled = greet.replace("name()", "title()") + part;

test.each([
  [
    "a fake that follows the code",
    { "a.js": titled, ...tests({ fake: 'title: () => "Al"' }) },
    "no expectation was seen to change",
  ],
  [
    "code that goes with its test",
    { "a.js": greet, ...tests({ parts: false }) },
    '"parts" (test/a.test.js:10) was removed with the code',
  ],
  ["a test that loses its assertion", tests({ check: "greet(user);" }), "has lost its assertions"],
])("%s is a concern", async (_, change, said) => {
  const { objections, evidence } = await judgeChange(base, change);
  expect([objections, evidence]).toEqual([{ old_tests_hold: "WARN" }, expect.stringContaining(said)]);
});

test("an expectation that changes beside a fake fails, shown old and new with its trailer", async () => {
  const change = { "a.js": titled.replace("Hi", "Yo"), ...tests({ fake: 'title: () => "Al"', says: "Yo Al" }) };
  const { verdict, evidence } = await judgeChange(base, change);
  expect(verdict).toBe("FAIL");
  expect(evidence).toMatch(/it had `.*"Hi Al".*` and now has `.*"Yo Al".*`.*`Tests-Changed: greets: <reason>`/);
});

test.each([
  ["with its function is a concern", "pub fn one() -> u8 { 1 }\n", "WARN"],
  ["alone fails", "pub fn one() -> u8 { 1 }\npub fn two() -> u8 { 3 }\n", "FAIL"],
])("an inline Rust test that is removed %s", async (_, code, status) => {
  const checks = (...names) =>
    names.map(
      (name, at) => `    #[test]\n    fn is_${name}() {\n        assert_eq!(super::${name}(), ${at + 1});\n    }\n`,
    );
  const crate = (text, ...names) => ({
    "src/lib.rs": `${text}\n#[cfg(test)]\nmod tests {\n${checks(...names).join("")}}\n`,
  });
  const manifest = { "Cargo.toml": '[package]\nname = "n"\nversion = "0.1.0"\n[lib]\ndoctest = false\n' };
  const before = crate("pub fn one() -> u8 { 1 }\npub fn two() -> u8 { 2 }\n", "one", "two");
  const { objections } = await judgeChange({ ...manifest, ...before }, crate(code, "one"));
  expect(objections.old_tests_hold).toBe(status);
});
