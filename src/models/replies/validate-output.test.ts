import { expect, test } from "vitest";
import { validateOutput } from "./validate-output.js";

const keys = { type: "contains_keys", keys: ["id"] };

test.each([
  [{ type: "non_empty" }, undefined, "a", "\n", /empty/],
  [{ type: "json" }, undefined, "It is:\n```json\n[1]\n```", "none", /no JSON/],
  [{ type: "json" }, "a.txt", "\uFEFF{}\r\n", "It is {}", /JSON syntax error at line 1/],
  [keys, undefined, 'So {"id": null}', '{"a": {"id": 1}}', /"id"/],
  [keys, "a.json", '{"id": 1}', '["id"]', /one JSON object/],
  [keys, "a.yml", "id: 1", "a: id", /"id"/],
  [keys, "a.js", "let id;", "let idle;", /"id"/],
  [{ type: "syntax_check" }, "a.ts", "let a: 1;", "let a: ;", /line 1/],
  [{ type: "syntax_check" }, undefined, "```typescript\nlet a: B = <b />;\n```", "```python\nif a:\nb\n```", /line 2/],
])("%j on %s tells good output from bad", async (validation, file, good, bad, problem) => {
  expect(await validateOutput(good, validation, file)).toBeUndefined();
  expect(await validateOutput(bad, validation, file)).toMatch(problem);
});
