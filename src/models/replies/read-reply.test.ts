import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFileReply, readTextReply } from "./read-reply.js";

const fence = (code, info = "js", mark = "```") => `${mark}${info}\n${code}${mark}`;
const edit = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n`;
const fn = (name, value) => `export function ${name}() {\n  return ${value};\n}\n`;
const crlf = (text) => text.replaceAll("\n", "\r\n");

const before = `${fn("price", 5)}\n${fn("tax", 7)}`;
const after = before.replace("5", "6");
const cart = { file: "lib/cart.js", current: before };
const fresh = (file) => ({ file, current: undefined });
const guide = "# Guide\n\nStart it:\n\n```sh\nmake up\n```\n\nIt prints:\n\n```\nready\n```\n\nThat is all.\n";
const docstring = 'def f():\n    """Use:\n\n    ```\n    f()\n    ```\n    """\n    return 1\n';
const prompt = 'PROMPT = """\nAnswer as:\n```\ntext\n```\n"""\n';
const splitter = 'export const end = "</think>";\n// cut at </think>\n';
const template = "export const sample = `\n<think>\nhm\n</think>\n`;\n";
const conflict = "export const sample = `\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n`;\n";
const markers = `export const format = \`\n${edit("old", "new")}\`;\n`;
const echoedTest = 'import { price } from "../lib/cart.js";\ntest("price", () => {});\n';
const many = ["a", "b", "c", "d", "e"].map((name) => fn(name, 1)).join("\n");

describe("a file is read from a reply with", () => {
  test.each([
    ["no fence", after, after],
    ["no fence, but chatter", `Here is the updated file:\n\n${after}\nThis changes the price.`, after],
    ["a tilde fence", fence(after, "js", "~~~"), after],
    ["a fence opened after a sentence", `Here you go: ${fence(after)}`, after],
    ["a fence closed on the last line of code", fence(after.trimEnd()), after],
    ["a fence indented in a list", `1. Save:\n\n${fence(after).replace(/^/gm, "   ")}\n2. Enjoy`, after],
    ["its name as the first line", fence(`lib/cart.js\n${after}`), after],
    ["its name in an announcing comment", fence(`// filepath: lib/cart.js\n${after}`), after],
    ["its name in a comment that JSON cannot have", fence("// a.json\n{}\n", "json"), "{}\n", fresh("a.json")],
    ["its name above a shebang", fence("# a.sh\n#!/bin/sh\nls\n", "sh"), "#!/bin/sh\nls\n", fresh("a.sh")],
    ["the old version quoted first", `${fence(before)}\nbecomes\n${fence(after)}`, after],
    ["an echoed test", `${fence(echoedTest)}\n\n${fence(after)}`, after, fresh("lib/cart.js")],
    ["a usage sample", `${fence(after)}\nUsage:\n${fence("price();\n")}`, after, fresh("lib/cart.js")],
    ["another file", `**b.js**\n${fence(fn("b", 1))}\n**a.js**\n${fence(after)}`, after, fresh("a.js")],
    ["the change, then the file", `${fence(fn("price", 6))}\nSo:\n${fence(after)}`, after],
    ["the same block twice", `${fence(after)}\n${fence(after)}`, after],
    ["the wrong language tag", fence(after, "python"), after],
    ["a template's end token", `${fence(after)}<|im_end|>`, after],
    ["reasoning that leaves a fence open", `<think>\n\`\`\`js\nlet\n</think>\n${fence(after)}`, after],
    ["reasoning after a greeting", `Sure.\n<think>\n${fence("let a;\n")}\n</think>\n${fence(after)}`, after],
    ["think tags in bare code", splitter, splitter, fresh("a.js")],
    ["think tags in code after reasoning", `<think>hm</think>${fence(template)}`, template, fresh("a.js")],
    ["think tags on lines of their own", template, template, fresh("a.js")],
    [
      "a closing tag alone in a bare string",
      "const a = `\n</think>\n`;\n",
      "const a = `\n</think>\n`;\n",
      fresh("a.js"),
    ],
    [
      "a closing tag in a line that the file had",
      "End with </think>\n",
      "End with </think>\n",
      { file: "a.txt", current: "Hi\nEnd with </think>\n" },
    ],
    ["a fence in a docstring", fence(docstring, "python"), docstring, fresh("a.py")],
    ["a fence in a bare docstring", docstring, docstring, fresh("a.py")],
    ["a fence in a string at the margin", fence(prompt, "python"), prompt, fresh("a.py")],
    ["bare Markdown", guide, guide, fresh("a.md")],
    ["bare Markdown after chatter", `Sure! Here is the guide:\n\n${guide}`, guide, fresh("a.md")],
    ["wrapped Markdown", `Done.\n${fence(guide, "md")}\n\nView it:\n${fence("less a.md\n", "")}`, guide, fresh("a.md")],
    ["Markdown in an untagged fence", fence(guide, ""), guide, fresh("a.md")],
    ["Markdown in a longer fence", fence(guide, "markdown", "````"), guide, fresh("a.md")],
    ["Markdown in an untagged fence after any words", `This should do.\n\n${fence(guide, "")}`, guide, fresh("a.md")],
    [
      "Markdown that shows Markdown",
      `# A\n\n${fence("*b*\n", "md")}\n`,
      `# A\n\n${fence("*b*\n", "md")}\n`,
      fresh("a.md"),
    ],
    ["text in a fence amid chatter", `The notes:\n${fence("hi\n", "")}\nEnjoy.`, "hi\n", fresh("a.txt")],
    [
      "a Dockerfile and how to build it",
      `${fence("FROM a\n", "dockerfile")}\n${fence("docker build .\n", "sh")}`,
      "FROM a\n",
      fresh("Dockerfile"),
    ],
    ["conflict markers as content", fence(conflict), conflict, fresh("a.js")],
    ["edit markers as content", fence(markers), markers],
    ["an edit", edit("  return 5;", "  return 6;"), after],
    ["an edit of part of a line", edit("return 5", "return 6"), after],
    [
      "edits in several fences",
      `${fence(edit("  return 5;", "  return 0;"))}\n${fence(edit("  return 0;", "  return 6;"))}`,
      after,
    ],
    [
      "an edit that deletes a line",
      "<<<<<<< SEARCH\nb\n=======\n>>>>>>> REPLACE",
      "a\nc\n",
      { file: "a.txt", current: "a\nb\nc\n" },
    ],
    [
      "an edit of an underlined heading",
      edit("A\n=======", "B\n======="),
      "B\n=======\n",
      { file: "a.rst", current: "A\n=======\n" },
    ],
    [
      "an edit of a CRLF file with a BOM",
      edit("  return 5;\n}", "  return 6;\n}"),
      `\uFEFF${crlf(after)}`,
      { current: `\uFEFF${crlf(before)}` },
    ],
    ["an edit of a file with mixed endings", edit("b", "B"), "a\r\nB\nc\n", { file: "a.txt", current: "a\r\nb\nc\n" }],
    [
      "a placeholder that the file had",
      fence(`// ...\n${after}`),
      `// ...\n${after}`,
      { current: `// ...\n${before}` },
    ],
    ["Python's ellipsis", "def f():\n    ...\n", "def f():\n    ...\n", fresh("a.py")],
    ["one function removed", fence(fn("price", 5)), fn("price", 5)],
    [
      "most functions removed on purpose",
      `I removed b, c, d and e.\n${fence(fn("a", 1))}`,
      fn("a", 1),
      { current: many },
    ],
    ["a mistake that only validation refuses", fence("let = = 1;\n"), "let = = 1;\n", fresh("a.js")],
  ])("%s", async (_name, reply, content, target = {}) => {
    expect(await readFileReply(reply, { ...cart, ...target })).toEqual({ content });
  });
});

describe("a reply is refused for", () => {
  test.each([
    ["being blank", " \n", /empty/],
    ["an empty block", fence(""), /empty/],
    ["unfinished reasoning", `<think>${fence(after)}`, /only reasoning/],
    ["having no final channel", "<|channel|>analysis<|message|>Hm", /only reasoning/],
    ["an open fence", `\`\`\`js\n${after}`, /close the block/],
    ["an open fence around Markdown", `\`\`\`markdown\n${guide}`, /close the block/, fresh("a.md")],
    ["bare code that stops short", after.slice(0, -3), /syntax error/],
    ["bare CSS that stops short", "a {\n  color: red;", /braces/, fresh("a.css")],
    ["declining", "I cannot do that.", /complete contents/, fresh("a.md")],
    ["asking back", "Could you share the file?", /complete contents/, fresh("Makefile")],
    ["a word that happens to parse", "Done", /no code/, fresh("a.py")],
    ["a sentence that is valid YAML", "the file is fine as it is", /no code/, fresh("a.yml")],
    ["a diff", fence("@@ -1 +1 @@\n-a\n+b\n", "diff"), /diff/],
    ["only a command", fence("npm test\n", "bash"), /another language/],
    ["only the test", fence(echoedTest), /a test/],
    ["only another file", `**lib/other.js**\n${fence(fn("b", 1))}`, /lib\/other\.js/],
    ["two rival files", `${fence(after)}\nOr:\n${fence(before.replace("5", "8"))}`, /several/],
    [
      "a broken file beside a small sound block",
      `${fence(`${after}}\n`)}\n${fence("go();\n")}`,
      /several/,
      fresh("a.js"),
    ],
    ["an elision", fence(`${fn("price", 6)}/* other functions unchanged */\n`), /leaves text out/],
    ["dots for a body", fence(`${fn("price", 6)}export function tax() { ... }\n`), /leaves text out/],
    ["an elision in an edit", edit("  return 5;", "  // ... existing code ..."), /leaves text out/],
    ["an elision in a document", "# A\n\n[Rest of the document unchanged]\n", /leaves text out/, fresh("a.md")],
    ["a function to swap in", `Replace the price function with:\n${fence(fn("price", 6))}`, /lacks tax/],
    ["a function to add", `Add this to the file:\n${fence(fn("total", 6))}`, /lacks price, tax/],
    ["a function to add, in other words", `Add a new function at the end:\n${fence(fn("total", 6))}`, /lacks price/],
    ["a line to add", `Add this line:\n${fence("dist\n", "")}`, /lacks tmp/, { file: ".gitignore", current: "tmp\n" }],
    ["one function of many", fence(fn("c", 2)), /lacks a, b, d, e/, { current: many }],
    [
      "one method of a class",
      fence("    def f(self):\n        pass\n", "py"),
      /lacks A/,
      { file: "a.py", current: "class A:\n    x = 1\n" },
    ],
    ["search text that is absent", edit("  return 9;", ""), /not in the file/],
    ["search text inside a word", edit("rice()", "x()"), /not in the file/],
    ["search text that repeats", edit("}", "};"), /more than once/],
    ["an empty search", edit("", "let a;"), /SEARCH part is empty/],
    ["an edit with no divider", "<<<<<<< SEARCH\n  return 5;\n>>>>>>> REPLACE", /malformed/],
    ["an edit cut short", `${edit("  return 5;", "  return 6;")}<<<<<<< SEARCH\n  return 7;`, /malformed/],
    ["an edit with git's markers", fence("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> new\n"), /stray/],
    ["an edit of a missing file", edit("a", "b"), /no file to edit/, fresh("a.js")],
    ["a whole file written from excerpts", fence(after), /only part/, { editsOnly: true }],
  ])("%s", async (_name, reply, problem, target = {}) => {
    expect(await readFileReply(reply, { ...cart, ...target })).toEqual({ problem: expect.stringMatching(problem) });
  });
});

test("a step with no file keeps its fences and loses its reasoning", () => {
  expect(readTextReply(`<think>a</think>\nSee:\n${fence(after)}\n`)).toEqual({ content: `See:\n${fence(after)}` });
  expect(readTextReply("I cannot find any fault.")).toEqual({ content: "I cannot find any fault." });
  for (const reply of ["", "```js\nlet", "Sorry, I can't help with that."])
    expect(readTextReply(reply)).toHaveProperty("problem");
});

describe("for any reply", () => {
  const seeded = { seed: 7, numRuns: 200 };
  const awkward = [
    "<think>",
    "</think>",
    "```",
    "// ... rest unchanged",
    "<<<<<<< SEARCH",
    "<|channel|>final<|message|>",
  ];
  const code = fc
    .array(fc.oneof(fc.string(), fc.constantFrom(...awkward)), { minLength: 1, maxLength: 6 })
    .map((texts) => texts.map((text, at) => `export const v${at} = ${JSON.stringify(text)};\n`).join(""));
  const draft = `Perhaps:\n${fence("let draft;\n")}\n`;
  const reasoning = fc.constantFrom(
    "",
    `<think>${draft}</think>`,
    `${draft}</think>\n`,
    `[THINK]${draft}[/THINK]`,
    `<|channel|>analysis<|message|>${draft}<|end|><|start|>assistant<|channel|>final<|message|>`,
    `analysis${draft}assistantfinal`,
  );
  const mark = fc.constantFrom("```", "````", "~~~");

  test("wrapping never changes the file", async () => {
    const lead = fc.constantFrom("", "Sure!\n\n", "### a.js\n");
    const tail = fc.constantFrom("", "\nAnything else?", `\nRun:\n${fence("node a.js\n", "sh")}`);
    const property = fc.asyncProperty(
      code,
      reasoning,
      lead,
      mark,
      tail,
      fc.boolean(),
      async (content, thought, lead, mark, tail, dos) => {
        const reply = thought + lead + fence(content, "js", mark) + tail;
        expect(await readFileReply(dos ? crlf(reply) : reply, fresh("a.js"))).toEqual({ content });
      },
    );
    await fc.assert(property, seeded);
  });

  test("a cut inside the fence is refused", async () => {
    const property = fc.asyncProperty(code, mark, fc.nat(), async (content, mark, cut) => {
      const reply = `${mark}js\n${content.slice(0, cut % content.length).replace(/`+$/, "")}`;
      expect(await readFileReply(reply, fresh("a.js"))).toHaveProperty("problem");
    });
    await fc.assert(property, seeded);
  });

  test("an edit changes its own line and no other", async () => {
    const property = fc.asyncProperty(code, fc.nat(), async (content, pick) => {
      const lines = content.trimEnd().split("\n");
      const at = pick % lines.length;
      const result = await readFileReply(edit(lines[at], "let $& = 1;"), { file: "a.js", current: crlf(content) });
      expect(result).toEqual({ content: crlf(`${lines.with(at, "let $& = 1;").join("\n")}\n`) });
    });
    await fc.assert(property, seeded);
  });

  test("the result is a one-line problem or a file that ends in a newline", async () => {
    const piece = fc.oneof(fc.string(), fc.constantFrom(...awkward, "\n", "\n", "=======", ">>>>>>> REPLACE", after));
    const file = fc.constantFrom("a.js", "a.md", "a.json", "a.yml", "a.toml", "a.py", "Makefile");
    const property = fc.asyncProperty(fc.array(piece), file, async (pieces, file) => {
      const result = await readFileReply(pieces.join(""), { file, current: before });
      expect(result.content ?? result.problem).toMatch("content" in result ? /\n$/ : /^.+$/);
    });
    await fc.assert(property, seeded);
  });
});
