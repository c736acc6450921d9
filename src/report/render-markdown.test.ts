import fc from "fast-check";
import { micromark } from "micromark";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import { expect, test } from "vitest";
import { renderHtml } from "./render-html.js";
import { drawMermaid, markdownLimit, renderMarkdown } from "./render-markdown.js";
import { markOf } from "./report-document.js";

const node = (id, label) => ({ id, label, status: markOf("failed"), dependsOn: ["0"].filter((need) => need !== id) });
const documentOf = (text, count = 2) => {
  const many = (make) => Array.from({ length: count }, (_, index) => make(index));
  return {
    title: text,
    verdict: markOf("FAIL"),
    summary: text,
    facts: [["Run", text]],
    sections: [
      {
        kind: "table",
        title: "Proof",
        head: ["A", "B"],
        items: many((n) => ({ cells: [{ text }, { note: `row ${n}.` }], urgent: n === count - 1 })),
      },
      { kind: "list", title: "Concerns", items: many(() => ({ text, note: text })) },
      { kind: "graphs", title: "Steps", items: [{ title: text, nodes: many((n) => node(`${n}`, text)) }] },
      { kind: "diffs", title: "Changes", items: many(() => ({ file: text, note: text, hunks: text })) },
    ],
  };
};
const markup = [
  "|",
  "\n",
  "\r",
  "```",
  "~~~",
  "# ",
  "- ",
  "1. ",
  "---",
  "    ",
  "*",
  "_",
  "\\",
  '"',
  "![a](b)",
  "<img src=x>",
  "</details>",
  "&lt;",
  "\x1b[31m",
  "{{style}}",
];
const hostile = fc
  .array(fc.constantFrom(...markup), { maxLength: 6 })
  .chain((marks) => fc.nat(6).map((at) => marks.toSpliced(at, 0, "x").join("")));
const tagsOf = (html) => html.match(/<(?!br)[^\s>]+/g);
const asGitHub = (markdown) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfmTable()], htmlExtensions: [gfmTableHtml()] });

test("no text changes the structure of either format, or reaches a terminal as an escape", () => {
  const structure = (text) => {
    const [markdown, html] = [renderMarkdown(documentOf(text)), renderHtml(documentOf(text))];
    expect(markdown + html).not.toContain("\x1b");
    expect(drawMermaid({ nodes: [node("0", text)] })).toMatch(/^flowchart LR\n {2}n0\["[^"<`\n]+<br>failed"\]/);
    return [tagsOf(asGitHub(markdown)), tagsOf(html).filter((tag) => !tag.endsWith("span"))];
  };
  const plain = structure("x");
  fc.assert(
    fc.property(hostile, (text) => void expect(structure(text)).toEqual(plain)),
    { seed: 7, numRuns: 80 },
  );
});

test("mentions, issue numbers and addresses are parted, so that GitHub links none", () => {
  const [opening] = asGitHub(renderMarkdown(documentOf("@team fixes #12 at https://a.test www.a.test"))).split("<h3>");
  expect(opening).not.toMatch(/@team|#12|:\/\/|www\./);
  expect(opening.replaceAll("\u200B", "")).toContain("@team fixes #12 at https://a.test");
});

test("a large report fits GitHub's limit, drops the least important first, and says what it left out", () => {
  const leftOut = (count) => {
    const markdown = renderMarkdown(documentOf("<a long text>".repeat(40), count));
    expect(markdown.length).toBeLessThan(markdownLimit);
    const parts = markdown.split("\n### ").slice(1);
    const notes = parts.map((part) => [
      part.split("\n")[0],
      /GitHub's limits: (.*?)\. `specproof report --out/.exec(part)?.[1],
    ]);
    return { markdown, ...Object.fromEntries(notes) };
  };
  expect(leftOut(2).markdown).not.toContain("Left out");
  expect(leftOut(20)).toMatchObject({
    Concerns: undefined,
    Proof: undefined,
    Changes: expect.stringMatching(/ of 20 diffs$/),
  });
  const tight = leftOut(60);
  expect(tight).toMatchObject({ Concerns: expect.stringMatching(/^the end of \d+ items$/), Changes: "60 of 60 diffs" });
  expect(tight.markdown).toContain("row 59.");
  expect(tight.markdown).not.toContain("row 30.");
  expect(leftOut(1000).Concerns).toMatch(/ of 1,000 items, and the end of/);
});
