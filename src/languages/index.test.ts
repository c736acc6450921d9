import { expect, test } from "vitest";
import { isTestFile } from "./index.js";

test("a folder named e2e holds tests only beside the sources", () => {
  const tests = ["e2e/pages.py", "apps/web/e2e/lib/login.ts", "web/e2e/user.json", "src/e2e/cart.spec.ts"];
  const sources = ["src/e2e/cipher.ts", "chat/e2e/keys.py", "packages/chat/lib/e2e/keys.js"];
  expect([...tests, ...sources].filter(isTestFile)).toEqual(tests);
});
