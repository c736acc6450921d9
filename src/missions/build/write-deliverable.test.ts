import fc from "fast-check";
import { expect, test } from "vitest";
import { splitReply } from "./write-deliverable.js";

const asked = { folder: "f", files: ["f/spec.md", "f/plan.md"], optional: ["f/contracts/"] };

test("a reply is split at its names, and text under none is the first file", () => {
  const reply = "# A\n=== f/plan.md ===\r\n# B\n## src/a.js\n## contracts/books.yaml\nc: 1\n=== notes.md ===\nD";
  expect(Object.fromEntries(splitReply(reply, asked))).toEqual({
    "f/spec.md": "# A\n",
    "f/plan.md": "# B\n## src/a.js\n",
    "f/contracts/books.yaml": "c: 1\n",
  });
});

test("no name leads anywhere but to a file that was asked for", () => {
  const name = fc.array(fc.constantFrom("f/", "../", "contracts/", "plan.md", "a.md", "meta.json"), { maxLength: 4 });
  const property = fc.property(name, (parts) => {
    for (const file of splitReply(`=== ${parts.join("")} ===\ntext`, asked).keys())
      expect(file).toMatch(/^f\/(?:spec\.md|plan\.md|contracts\/\w+\.\w+)$/);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
