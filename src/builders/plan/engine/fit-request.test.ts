import { expect, test } from "vitest";
import { readFileReply } from "../../../models/replies/read-reply.js";
import { focusFor, isAboutDocs } from "./fit-request.js";

const text = `def half(n):\n    """Docs."""\n    return n / 2\n${"\n\ndef other():\n    pass\n".repeat(120)}`;

test.each([
  ["Make `half` round up.", "def half(n):\n    return n / 2"],
  ["Make `half` round up, and update its docstring.", 'def half(n):\n    """Docs."""\n    return n / 2'],
  ["Add twice(n).", ""],
  ["Raise ValueError() on empty input.", undefined],
])("of a long file, %j is shown %j to change", async (prompt, named) => {
  expect((await focusFor({ file: "m.py", prompt }, text, isAboutDocs([prompt])))?.named).toBe(named);
});

test("a reply that changes only what was not shown is refused", async () => {
  const target = { file: "m.py", current: "def a():\n    return 1\n", definitionsOnly: true, seen: "" };
  const read = await readFileReply("```python\ndef a():\n    return 2\n```", target);
  expect(read.problem).toContain("changes nothing");
});
