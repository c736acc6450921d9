import { expect, test } from "vitest";
import { readFileReply } from "./read-reply.js";
import { validateOutput } from "./validate-output.js";

const read = (code, file, current?) => readFileReply(`\`\`\`\n${code}\`\`\``, { file, current });

test.each(["<div>", "a=>", "!", "a?b:", "if(a)"])("%s nested 60,000 deep is refused", async (level) => {
  expect(await read(`${level.repeat(60_000)}1\n`, "a.tsx")).toEqual({ problem: expect.stringMatching(/nested/) });
});

test("a long script that is not deep is taken", async () => {
  const content = Array.from({ length: 2000 }, (_, n) => `export const f${n} = (a) => <b>{a}</b>;\n`).join("");
  expect(await read(content, "a.tsx")).toEqual({ content });
});

test("an empty fence makes an empty __init__.py, but wipes nothing and makes no other file", async () => {
  expect(await read("", "pkg/__init__.py")).toEqual({ content: "" });
  expect(await validateOutput("", { type: "syntax_check" }, "pkg/__init__.py")).toBeUndefined();
  expect(await read("", "pkg/__init__.py", "x = 1\n")).toHaveProperty("problem");
  expect(await read("", "pkg/main.py")).toHaveProperty("problem");
  expect(await readFileReply("", { file: "__init__.py", current: undefined })).toHaveProperty("problem");
});
