import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFileReply } from "./read-reply.js";
import { readToolEdit, readToolWrite } from "./read-tool-input.js";

const fence = (code) => `\`\`\`\n${code}\`\`\``;
const block = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n`;
const many = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const functions = (count) => many(count, (index) => `export function rate${index}() {\n  return ${index};\n}\n`);
const methods = (count) => `class Rates:\n${many(count, (index) => `    def rate${index}(self):\n        return 1\n`)}`;

const editors = {
  "a reply": (file, current, old, text) => readFileReply(block(old, text), { file, current }),
  "a tool": (file, current, old, text) => readToolEdit({ old, new: text }, { file, current }),
};
const writers = {
  "a reply": (file, current, text) => readFileReply(fence(text), { file, current }),
  "a tool": (file, current, text) => readToolWrite(text, { file, current }),
};

describe.each(Object.entries(editors))("an edit from %s", (_, edit) => {
  const python = "def run(job):\n    if job:\n        job.start()\n    return job\n";
  test.each([
    ["spaces for tabs", "a.mk", "all:\n\tone\n\ttwo\n", "  one\n  two", "  one\n  three", "all:\n\tone\n\tthree\n"],
    ["tabs for spaces", "a.txt", "a\n    b\n", "\tb", "\tb\n\t\tc", "a\n    b\n        c\n"],
    ["blanks that trail in the file", "a.txt", "a  \nb \nc\n", "a\nb", "a\nx", "a  \nx\nc\n"],
    [
      "no indentation",
      "a.py",
      python,
      "job.start()",
      "job.start()\nlog()",
      python.replace("t()", "t()\n        log()"),
    ],
    [
      "too little",
      "a.py",
      python,
      "    job.start()",
      "    a()\n    b()",
      python.replace("job.start()", "a()\n        b()"),
    ],
    [
      "a start in mid-line",
      "a.py",
      python,
      "job.start()",
      "a()\n        b()",
      python.replace("job.start()", "a()\n        b()"),
    ],
    [
      "a new block",
      "a.py",
      python,
      "return job",
      "if job:\n    return 1",
      python.replace("return job", "if job:\n        return 1"),
    ],
  ])("with %s lands as deep as the file", async (_, file, current, old, text, content) => {
    expect(await edit(file, current, old, text)).toEqual({ content });
  });

  test.each([
    ["lines whose nesting differs", "if job:\njob.start()", "if job:\njob.stop()", /indented otherwise/],
    ["a line that may be meant for the top level", "return job", "return job\n\nrun(1)", /indented otherwise/],
  ])("of %s is refused", async (_, old, text, problem) => {
    expect((await edit("a.py", python, old, text)).problem).toMatch(problem);
  });

  test("that fits twice apart from indentation is refused", async () => {
    expect((await edit("a.txt", "  a\n  b\n    a\n    b\n", "a\nb", "c")).problem).toMatch(/more than once/);
  });

  test("comes out the same at whatever depth it is written", async () => {
    const depths = fc.array(fc.nat(2), { minLength: 2, maxLength: 6 });
    const units = fc.constantFrom("\t", "    ");
    const property = fc.asyncProperty(depths, units, units, fc.nat(3), async (levels, has, says, shift) => {
      const text = (unit, by, word) => levels.map((level, at) => `${unit.repeat(level + by)}${word}${at}`).join("\n");
      const read = await edit(
        "a.txt",
        `top\n${text(has, 1, "old")}\n`,
        text(says, shift, "old"),
        text(says, shift, "new"),
      );
      expect(read).toEqual({ content: `top\n${text(has, 1, "new")}\n` });
    });
    await fc.assert(property, { seed: 1 });
  });
});

test.each(["b.js\n", "Then in `b.js`:\n", "other/a.js\n"])("an edit under %j is not applied to a.js", async (label) => {
  const reply = `lib/a.js\n${block("one();", "two();")}\n${label}${block("three();", "four();")}`;
  const read = await readFileReply(reply, { file: "lib/a.js", current: "one();\nthree();\n" });
  expect(read.problem).toMatch(/^An edit is for .*only the edits to lib\/a\.js/);
});

describe.each(Object.entries(writers))("a whole file from %s", (_, write) => {
  const call = JSON.stringify({ name: "edit_file", arguments: { path: "a", content: "b" } });
  test.each([
    ["a tool call as JSON", "a.json", "{}\n", `${call}\n`, /tool call/],
    ["a tool call that Python parses", "a.py", undefined, 'write_file(path="a.py", content="x")\n', /tool call/],
    ["a tool call in tags", "a.html", undefined, "<tool_call>\nwrite\n</tool_call>\n", /tool call/],
    ["a patch envelope", "a.css", "a {}\n", "*** Begin Patch\n-a {}\n+b {}\n*** End Patch\n", /edit marker/],
    ["a template's token", "a.yaml", undefined, "a: 1<|eot_id|>\nb: 2\n", /token/],
    ["a recipe in spaces", "Makefile", undefined, "test: a\n  ./a\n", /tab/],
    ["24 of 60 functions gone", "a.js", functions(60), functions(36), /lacks rate36, rate37/],
    ["methods gone", "a.py", methods(9), methods(6), /lacks rate6, rate7, rate8/],
    ["its tail gone", "a.csv", many(200, (n) => `${n},x\n`), many(150, (n) => `${n},x\n`), /lacks 50 of its lines/],
  ])("with %s is refused", async (_, file, current, text, problem) => {
    expect((await write(file, current, text)).problem).toMatch(problem);
  });

  test.each([
    ["a token in a string", "a.js", undefined, "export const end = `\n<|im_end|>\n`;\n"],
    ["a token in quotes", "a.yaml", undefined, 'stop: "<|im_end|>"\n'],
    [
      "a tool's definition",
      "a.json",
      undefined,
      '{ "name": "write_file", "parameters": { "path": { "type": "string" } } }\n',
    ],
    ["continued lines", "Makefile", undefined, "all: a \\\n  b\n\tcc a\nX = a \\\n  b\n"],
    ["every name changed", "a.js", functions(5), functions(5).replaceAll("rate", "fee")],
    ["its lines joined", "a.json", `[\n${many(60, (n) => `${n},\n`)}0]\n`, `[${many(60, (n) => `${n}, `)}0]\n`],
  ])("with %s is written", async (_, file, current, content) => {
    expect(await write(file, current, content)).toEqual({ content });
  });
});

test.each([
  ["Remove rate3, rate4 and rate5.", "", true],
  ["Delete the deprecated functions.", "", true],
  ["Tidy it.", "I removed rate3, rate4 and rate5.\n", true],
  ["Remove the unused import.", "", false],
  ["Add a rate. Do not remove any functions.", "", false],
  ["Tidy it.", "I removed a stray semicolon.\n", false],
])("asked %j and saying %j, dropping functions is allowed: %s", async (asked, said, allowed) => {
  const read = await readFileReply(said + fence(functions(3)), { file: "a.js", current: functions(6), asked });
  expect("content" in read).toBe(allowed);
});
