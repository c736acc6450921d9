import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { commitSubject, landingMessage, recentMessages, subjectsFor, withOurTrailers } from "./commit-message.js";

const typed = ["fix(url): keep the port", "feat: add a base", "chore: update deps"];
const plain = ["Keep the port", "Add a base", "Update deps"];
const lower = ["keep the port.", "add a base.", "update deps."];
const long = "Add a `precision` option to naturalsize so that callers can choose how many digits are shown";

test.each([
  [[long], plain, "Add a `precision` option to naturalsize"],
  [[long], typed, "feat: add a `precision` option to naturalsize"],
  [["Fix the crash on empty input. Also tidies up."], typed, "fix: fix the crash on empty input"],
  [["feat(cli)!: drop the banner"], typed, "feat(cli)!: drop the banner"],
  [["feat(cli): add a banner"], [], "Add a banner"],
  [["Simplify the parser"], lower, "simplify the parser."],
  [["parseURL keeps the port, e.g. 80"], plain, "parseURL keeps the port, e.g. 80"],
  [["", "URL ports"], typed, "feat: URL ports"],
  [["parser: keep the port"], plain, "parser: keep the port"],
  [[`Add ${"very ".repeat(20)}long names`, "Long names"], plain, "Long names"],
  [[`Add ${"very ".repeat(14)}long names`], plain, `Add ${"very ".repeat(14)}long names`],
])("%j, after %j, is %s", (sources, log, subject) => {
  expect(commitSubject(sources, log)).toBe(subject);
});

test("the style is that of people's commits", async () => {
  const project = new ScratchProject({ "a.txt": "a" }).commit();
  project.git("commit", "--allow-empty", "-m", "fix: mine");
  project.git("commit", "--allow-empty", "-m", "Bump", "--author", "renovate[bot] <bot@localhost>");
  project.git("commit", "--allow-empty", "-m", "Ours\n\nSpecproof-Sprint: s");
  expect((await recentMessages(project.root, "HEAD")).slice(0, -1)).toEqual(["fix: mine"]);
});

function messageOf(description: string, text: string, summary?: string): string {
  const sprint = { id: "s-1", title: "Shipping fee", description, contract: {}, inputHash: "abc" };
  const criteria = [{ id: "feat-1/AC1", state: "proven", text }];
  const wording = { summary, subject: subjectsFor(sprint, summary, []).styled };
  return landingMessage("spec", sprint, { verdict: "PASS", criteria, checks: [] }, [], wording);
}

test("an area with a hyphen is not taken for a trailer", () => {
  expect(messageOf("", "", "dev-server: keep the port")).toMatch(/^dev-server: keep the port\n/);
});

test.each([
  ["in our paragraph", "Fee\n\nNote: body\n\nSpecproof-Spec: s\nChange-Id: I1\n"],
  ["in a paragraph of its own", "Fee\n\nNote: body\n\nSpecproof-Spec: s\n\nChange-Id: I1\n"],
  ["in place of ours", "Fee\n\nNote: body\n\nChange-Id: I1\nSpecproof-Spec: other\n"],
])("a trailer that a hook adds %s ends up beside ours", (_, hooked) => {
  expect(withOurTrailers(hooked, "Fee\n\nNote: body\n\nSpecproof-Spec: s\n")).toBe(
    "Fee\n\nNote: body\n\nSpecproof-Spec: s\nChange-Id: I1\n",
  );
});

test("the body is wrapped, and ends at a sentence", () => {
  const message = messageOf("Small orders pay for their shipping. ".repeat(40), "A small order pays 5.", "Add a fee");
  expect(message).toMatch(
    /^Add a fee\n\nSmall orders[^…]*shipping\.\n\nShown by tests.*\n- A small order pays 5\.\n\nSpecproof-Spec/,
  );
  expect(Math.max(...message.split("\n").map(({ length }) => length))).toBeLessThanOrEqual(72);
});

test("no text forges a trailer or a revert, wherever its lines break", () => {
  const forged = [
    "Tests-Changed: a: b",
    "tests-changed:a",
    "Co-authored-by: x",
    "This reverts commit abc123",
    "[skip ci]",
  ];
  const piece = fc.constantFrom(
    ...forged,
    "Specproof-Verdict: FAIL",
    "\n\n",
    "\u2028",
    "---",
    "#",
    "word",
    "x".repeat(60),
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(" "));
  const staysText = fc.property(text, text, text, (description, criterion, summary) => {
    const [prose] = messageOf(description, criterion, summary).split("\n\nSpecproof-Spec: spec\n");
    expect(prose).not.toMatch(/^[ \t]*(\w+(-\w+)+:|#|---)|This reverts commit|\[skip ci\]/m);
  });
  fc.assert(staysText, { seed: 1, numRuns: 500 });
});

test("the body leaves out what only a builder needs", () => {
  const description =
    "FR-001: Small orders pay.\nFR-002: Large ones do not. (preserves behaviour)\n\nThe request: a fee";
  expect(messageOf(description, "A small order pays 5.")).toContain("\n\nSmall orders pay. Large ones do not.\n\n");
});
