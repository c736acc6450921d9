import { expect, test } from "vitest";
import { lineFor } from "../../../languages/test-writing.js";
import { withExample } from "./place-tests.js";

const named = ['const { fee } = require("../lib.js");'];

test.each([
  ["`fee(3)` returns `'$&'`.", named, "same(fee(3), '$&')"],
  ["lib.fee([1, 2]) still returns 1.5.", named, "same(fee([1, 2]), 1.5)"],
  ["When `lib.fee(0)` is called, then it returns None.", ["import lib"], "same(lib.fee(0), None)"],
  ["fee(3) returns 6 and logs it.", named],
  ["fee(3) returns 6, and fee(4) returns 8.", named],
  ["fee(3) returns nothing.", named],
  ["other(3) returns 6.", named],
])(
  "the criterion %j is an assertion only if it is one example of an import",
  (checks, imports, line = `// ${checks}`) => {
    expect(lineFor(withExample({ checks }, imports), "same(actual, expected)", "//")).toBe(line);
  },
);
