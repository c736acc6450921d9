import fc from "fast-check";
import { expect, test } from "vitest";
import { go } from "./go.js";
import { java } from "./java.js";
import { rust } from "./rust.js";

async function declare({ oldCode }, before, after) {
  const kept = await oldCode.fingerprints("a", after);
  const moved = new Set(
    [...(await oldCode.fingerprints("a", before))].flatMap(([name, print]) => (kept.has(name) ? [] : print)),
  );
  return oldCode.declare("a", before, after, { returns: "nothing", moved });
}

test("a changed signature keeps its old body, and its callers follow it", async () => {
  const before = "package a\nfunc rate() int { return 1 }\nfunc Pay() int { return rate() }\n";
  const after = "package a\nfunc rate(n int) int { return n }\nfunc Pay() int { return rate(1) }\n";
  expect(await declare(go, before, after)).toBe(after.replace("return n", "return 1"));
});

test("a new method goes into its class, and the old ones stay as they were", async () => {
  const text = await declare(
    java,
    "class A { int a() { return 1; } }",
    "class A { int a() { return 2; } boolean b() { return c(); } }",
  );
  expect(text.replace(/\s+/g, " ")).toBe(
    "class A { int a() { return 1; } boolean b() { if (true) return false; return c(); } }",
  );
});

test("an unchanged text stays as it is, whatever it holds", async () => {
  const piece = fc.constantFrom(
    "fn a() {",
    "func b() int {",
    "class C {",
    "}",
    "const (",
    ")",
    "x = 1",
    "\n",
    "é",
    "use a::b;",
  );
  const property = fc.asyncProperty(
    fc.constantFrom(go, rust, java),
    fc.array(piece, { minLength: 1 }),
    async (language, pieces) => {
      const text = pieces.join(" ");
      expect(await declare(language, text, text)).toBe(text);
    },
  );
  await fc.assert(property, { seed: 1 });
});
