import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { promptsOf, readPrompt } from "../../../models/read-prompt.js";
import { readFileReply } from "../../../models/replies/read-reply.js";
import { packageFile } from "../../../workspace/package-file.js";
import { readElsewhere } from "./run-step.js";

const prompts = readdirSync(packageFile("assets/prompts")).flatMap((file) =>
  [...promptsOf(path.parse(file).name)].map(([name, text]) => ({ name, text })),
);
const holding = (sign: RegExp) => prompts.filter(({ text }) => sign.test(text));

test.each(holding(/SEARCH|REPLACE/))("the edit that $name teaches is applied as it stands", async ({ text }) => {
  const [example = "", old, replacement] = /^<+ SEARCH\n(.+)\n=+\n(.+)\n.*REPLACE$/m.exec(text) ?? [];
  const read = await readFileReply(example, { file: "notes.txt", current: `first\n${old}\nlast\n`, editsOnly: true });
  expect(read).toMatchObject({ content: `first\n${replacement}\nlast\n` });
});

test.each(holding(/^\{"/m))("the JSON that $name gives as an example parses", ({ text }) => {
  for (const example of text.match(/^\{".*$/gm) ?? []) expect(JSON.parse(example)).toBeTypeOf("object");
});

test("the line that blames another file is understood as it is taught", () => {
  const example = readPrompt("step/fault-elsewhere").split("\n").at(-1) ?? "";
  expect(readElsewhere(example)).toBe("the path of that file, and what is wrong there");
});

test.each([
  ["**ELSEWHERE:** src/a.js is wrong", "src/a.js is wrong"],
  ["<think>Hm.</think>\n```\nELSEWHERE: src/a.js is wrong\n```", "src/a.js is wrong"],
  ["ELSEWHERE: src/a.js too\n\n```js\nexport const b = 1;\n```", undefined],
  ["```js\nconst places = {\n  ELSEWHERE: 1,\n};\n```", undefined],
])("only a reply that changes nothing blames another file: %j", (reply, said) => {
  expect(readElsewhere(reply)).toBe(said);
});

test("the formatter leaves prompts alone", () => {
  const biome = JSON.parse(readFileSync(packageFile("biome.json"), "utf8"));
  expect(biome.files.includes).toContain("!assets/**/*.md");
});
