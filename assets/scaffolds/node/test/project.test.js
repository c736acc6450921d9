import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

test("the project is made of ES modules", () => {
  const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  assert.equal(manifest.type, "module");
});
