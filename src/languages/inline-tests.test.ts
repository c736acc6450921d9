import { expect, test } from "vitest";
import { listInlineTests } from "./index.js";

const rust = (...tests) =>
  `pub fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.map((body, n) => `    #[test]\n    fn t${n}() {\n        ${body}\n    }\n`).join("")}}\n`;

test("a Rust test reads the same when the code changes or a test is added, but not when it is bent", () => {
  const old = listInlineTests("lib.rs", rust("assert_eq!(one(), 1);"));
  const grown = rust("assert_eq!(one(),1);", "assert!(true);").replace("{ 1 }", "{ 2 - 1 }");
  expect(listInlineTests("lib.rs", grown)).toEqual(expect.arrayContaining(old));
  expect(listInlineTests("lib.rs", rust("assert_eq!(one(), 2);"))).not.toEqual(expect.arrayContaining(old));
});

test("a doctest holds its expected output", () => {
  expect(listInlineTests("a.py", 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 1\n')).toEqual([
    ">>>f()1",
  ]);
  expect(listInlineTests("a.rs", "/// Prose.\n/// ```\n/// f();\n/// ```\nfn f() {}\n")).toEqual(["f();"]);
});
