import { describe, expect, test } from "vitest";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";

const crate = {
  "specproof.yaml": "gates:\n  test: cargo nextest run --fail-fast\n",
  "Cargo.toml": '[package]\nname = "small-shop"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": "mod cart;",
  "src/cart.rs": "#[test] fn fails() { assert_eq!(1, 2); }\n#[test] #[ignore] fn waits() {}\n#[test] fn holds() {}",
  "tests/whole.rs": "#[test] fn sells() {}",
};

describe.skipIf(lacks("cargo", "nextest", "--version"))("cargo nextest", () => {
  test("reports each test in its file", async () => {
    const { lines, outputOf } = await runTestGate(crate);
    expect(lines).toEqual([
      "failed cart > fails src/cart.rs:1",
      "passed cart > holds src/cart.rs:3",
      "passed sells tests/whole.rs:1",
      "skipped cart > waits src/cart.rs:2",
    ]);
    expect(outputOf("fails")).toContain("left: 1");
  });

  test("names a file that does not compile", async () => {
    const { loadFailures } = await runTestGate({ ...crate, "tests/whole.rs": "#[test] fn sells() { absent(); }" });
    expect(loadFailures).toMatchObject([{ file: "tests/whole.rs" }]);
  });
});
