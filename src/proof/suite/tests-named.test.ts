import fc from "fast-check";
import { expect, test } from "vitest";
import { isKnownFailure, nearTestNames, testsNamed, testsUnder } from "./tests-named.js";

const tests = [
  { file: "tests/test_cart.py", suite: ["TestCart"], name: "test_sum[1-2]" },
  { file: "tests/test_cart.py", suite: ["TestCart"], name: "test_sum[a::b]" },
  { file: "tests/test_cart.py", suite: [], name: "test_sum_twice" },
  { file: "test/url.test.ts", suite: ["parse", "with a host"], name: "keeps port 80" },
  { file: "test/url.test.ts", suite: ["parse"], name: "/" },
  { file: "cart/cart_test.go", suite: ["cart"], name: "TestTotal" },
  { file: "cart/cart_test.go", suite: ["cart", "TestTotal"], name: "no_items" },
  { file: "src/lib.rs", suite: ["tests"], name: "adds" },
];

test.each([
  ["test_sum", [0, 1]],
  ["`test_sum()`", [0, 1]],
  ["test_cart.py::test_sum", [0, 1]],
  ["./tests/test_cart.py::TestCart::test_sum[1-2]", [0, 1]],
  ["tests.test_cart.TestCart.test_sum", [0, 1]],
  ["TestCart", [0, 1]],
  ["tests/test_cart.py", [0, 1, 2]],
  ['"test_sum_twice" (tests/test_cart.py:9)', [2]],
  ["parse > with a host > keeps port 80", [3]],
  ["parse with a host keeps port 80", [3]],
  ["url.test.ts › with a host", [3]],
  ["keeps port %i", [3]],
  ["with a host > keeps $what 80", [3]],
  ["parse", [3, 4]],
  ["parse > /", [4]],
  ["TestTotal", [5, 6]],
  ["TestTotal/no items", [6]],
  ["tests::adds", [7]],
  ["keeps port", []],
  ["test_su", []],
  ["", []],
])("%s names %j", (written, indexes) => {
  expect(testsNamed(written, tests)).toEqual(indexes.map((index) => tests[index]));
});

test("titles from the source are matched from the outermost suite", () => {
  expect(testsUnder(["parse", "with %s"], tests)).toEqual([tests[3]]);
  expect(testsUnder(["with a host"], tests)).toEqual([]);
});

test("a near miss gets its candidates, a parametrized test once", () => {
  expect(nearTestNames("test_sums", tests, 2)).toEqual(["TestCart > test_sum", "test_sum_twice"]);
});

test("any test is named by its own full name", () => {
  const title = fc.string({ minLength: 1 }).filter((text) => text.trim() !== "");
  const named = fc.property(
    fc.array(title, { maxLength: 3 }),
    title,
    fc.constantFrom("a.js", "a.py"),
    (suite, name, file) => {
      expect(testsNamed([...suite, name].join(" > "), [{ suite, name, file }])).toHaveLength(1);
    },
  );
  fc.assert(named, { seed: 1, numRuns: 500 });
});

test.each([
  ["test_total", true],
  ["TestCart > test_total[a-1]", true],
  ["tests/test_cart.py::TestCart::test_total", true],
  ["tests.test_cart.TestCart.test_total", true],
  ["test_tot", false],
  ["TestCart", false],
  ["tests/test_cart.py", false],
  ["", false],
])("as a known failure, %j names the test: %s", (name, isNamed) => {
  const row = { file: "tests/test_cart.py", suite: ["TestCart"], name: "test_total[b-2]" };
  expect(isKnownFailure(row, [name])).toBe(isNamed);
});
