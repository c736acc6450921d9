import assert from "node:assert/strict";
import test from "node:test";
import { subtotal } from "../src/subtotal.js";

test("adds up the prices", () => {
  assert.equal(subtotal([12, 8]), 20);
});

test("an empty basket costs nothing", () => {
  assert.equal(subtotal([]), 0);
});
