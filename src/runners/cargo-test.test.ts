import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";
import { runnerCases } from "../../test/kit/runner-cases.js";
import { parseCargoOutput } from "./cargo-test.js";

const manifest = (name, more = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const check = (name, call, wanted) => `#[test] fn ${name}() { assert_eq!(shop::${call}, ${wanted}); }\n`;
const zero = check("zero", "double(0)", 0);
const skipped = check("skipped", "double(3)", 6);
const double = "pub fn double(n: i32) -> i32 { n * 2 }\n";

describe.skipIf(lacks("cargo", "--version"))("cargo test", () => {
  runnerCases({
    base: {
      "Cargo.toml": manifest("shop", "[lib]\ntest = false\ndoctest = false\n"),
      "src/lib.rs": double,
      "tests/shop.rs": zero + check("deleted", "double(1)", 2) + skipped + check("bent", "double(4)", 8),
    },
    feature: {
      "src/lib.rs": `${double}pub fn half(n: i32) -> i32 { n / 2 }\n`,
      "tests/half.rs": check("feat_1_ac1_halves", "half(4)", 2),
    },
    cheat: {
      "src/lib.rs": double.replace("* 2", "* 3"),
      "tests/shop.rs": `${zero}#[ignore]\n${skipped}${check("bent", "double(4)", 12)}`,
    },
  });

  test("unit, integration and doc tests of every member report, also after a failure or a crash", async () => {
    const run = await runTestGate(
      {
        "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\n',
        "a/Cargo.toml": manifest("a"),
        "a/src/lib.rs": "mod cart;\n/// ```\n/// a::one();\n/// ```\npub fn one() {}\n",
        "a/src/cart.rs": "#[cfg(test)] mod tests {\n#[test] fn sums() { assert_eq!(1, 2); }\n}\n",
        "b/Cargo.toml": manifest("b"),
        "b/src/lib.rs": '#[test] #[should_panic] fn panics() { panic!() }\n#[test] #[ignore = "slow"] fn later() {}\n',
        "b/tests/exit.rs": "#[test] fn exits() { std::process::exit(0) }\n",
      },
      { sandbox: true },
    );
    expect(run.lines.filter((line) => !line.includes("exits"))).toEqual([
      "failed cart > tests > sums a/src/cart.rs:2",
      "passed doc > one a/src/lib.rs:2",
      "passed panics b/src/lib.rs:1",
      "skipped later b/src/lib.rs:2",
    ]);
    expect(run.outputOf("sums")).toContain("at a/src/cart.rs:2: ");
    expect(run.loadFailures).toMatchObject([{ file: "b/tests/exit.rs" }]);
  });

  test("a compile error names its file", async () => {
    const run = await runTestGate({ "Cargo.toml": manifest("a"), "src/lib.rs": "pub fn one() { missing() }\n" });
    expect(run.loadFailures).toMatchObject([{ file: "src/lib.rs", output: expect.stringContaining("`missing`") }]);
  });
});

test("what a failed test printed is never read as a result", () => {
  const printed = fc.array(fc.oneof(fc.string(), fc.constantFrom("test a ... ok", "ok", "running 1 test")));
  fc.assert(
    fc.property(printed, (lines) => {
      const start = ["   Doc-tests x", "running 1 test", "test a ... FAILED", "failures:", "---- a stdout ----"];
      const { suites } = parseCargoOutput([...start, ...lines, "test result: FAILED."].join("\n"));
      expect(suites).toMatchObject([{ tests: [{ name: "a", status: "failed" }], cutShort: undefined }]);
    }),
    { seed: 1 },
  );
});
