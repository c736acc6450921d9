import fc from "fast-check";
import { expect, test } from "vitest";
import { draftSpec } from "../spec/draft-spec.js";
import { readSpec } from "../spec/read-spec.js";
import { draftFeatures } from "./draft-features.js";
import { declaredRequirements, readFeatureSpec } from "./read-feature-spec.js";

const read = (text: string) => readFeatureSpec(text, "spec.md");
const drafted = (text: string) => draftFeatures(read(text), "spec.md");
const shapes = [
  (id: string) => `- **${id}**: Loans are counted.`,
  (id: string) => `1. ${id}: Loans are counted.`,
  (id: string) => `- [ ] **${id}:** Loans are counted.`,
  (id: string) => `* ${id} — Loans are counted.`,
  (id: string) => `**${id}** Loans are counted.`,
  (id: string) => `### ${id}: Counting\n\nLoans are counted.`,
  (id: string) => `| Ref | Title | What | Status |\n|-|-|-|-|\n| ${id} | Counting | Loans are counted. | Open |`,
];

test("a requirement reads the same in any shape, spelling and line ending", () => {
  const entry = fc.tuple(fc.constantFrom(...shapes), fc.constantFrom("FR-00#", "FR-#", "FR#", "FR-00#a"));
  const property = fc.property(fc.array(entry, { maxLength: 8 }), fc.constantFrom("\n", "\r\n"), (entries, eol) => {
    const ids = entries.map(([, id], index) => id.replace("#", `${index + 1}`));
    const text = `\uFEFF# Loans\n\n## Requirements\n\n${entries.map(([shape], index) => shape(ids[index] ?? "")).join("\n\n")}`;
    const found = read(text.replaceAll("\n", eol)).requirements.map(({ id, text }) => [id, text]);
    expect(found).toEqual(ids.map((id) => [id, "Loans are counted."]));
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

test("any mix of Markdown gives a spec that opens and holds every declared id", () => {
  const pieces = fc.constantFrom(
    ...[
      "\n",
      "\n\n",
      "- ",
      "## ",
      "| ",
      "|-|-|\n",
      "**",
      "`",
      "<!--",
      "-->",
      ": ",
      "FR-1",
      "FR-002",
      "NFR-1",
      " words. ",
    ],
    ...["\n- FR-3: A", " (depends on FR-1)", "Given a, then b", "\n### Story 1: A\n", "[NEEDS CLARIFICATION: why]"],
  );
  const property = fc.property(fc.array(pieces, { maxLength: 40, size: "max" }), (parts) => {
    const text = parts.join("");
    const { features } = drafted(text);
    const draft = { specId: "spec-20260101-a", title: "A", description: read(text).summary, now: new Date(0) };
    const spec = draftSpec({ ...draft, mode: "brownfield", features, questions: read(text).questions });
    const codes = readSpec(JSON.stringify(spec), "a.json").diagnostics.map(({ code }) => code);
    expect(codes.filter((code) => code !== "no_features")).toEqual([]);
    for (const id of declaredRequirements(text)) expect(JSON.stringify(spec.features)).toContain(id);
  });
  fc.assert(property, { seed: 5, numRuns: 60 });
});

test("code, comments, mentions and withdrawn requirements declare nothing", () => {
  const text = [
    "```\n- FR-1: code\n```\n<!--\n- FR-2: comment\n-->\nFR-3 is related.\n\n- See FR-4.\n- FR-5, FR-6: both",
    "\nFR-7: One.\nFR-8: Two.\n\n## Out of scope\n- FR-9: Later.",
  ].join("\n");
  expect(declaredRequirements(text)).toEqual(["FR-7", "FR-8"]);
});

test("neighbours on one function are one feature, with their scenarios, priority and dependencies", () => {
  const { features } = drafted(`# Fees
## Requirements
- **FR-001**: \`fee(days)\` returns 2*days*1.
- **FR-002**: \`fee(days)\` never passes 20.
- **FR-003**: \`notice(loan)\` names the fee. (should-have) (depends on FR-001)
## Scenarios
- FR-002: Given 30 days, when \`fee(30)\` is called, then it returns 20.`);
  expect(features).toMatchObject([
    {
      criteria: [
        "Given 30 days, when `fee(30)` is called, then it returns 20.",
        "`fee(days)` returns 2*days*1. (FR-001)",
      ],
    },
    { priority: "should-have", dependencies: ["feat-1"], criteria: ["`notice(loan)` names the fee. (FR-003)"] },
  ]);
});

test("each story under a heading of scenarios is a feature, with the requirements that share its words", () => {
  const { features } = drafted(`# Loans
## User Scenarios & Testing
### User Story 1 - Borrow (Priority: P1)
- **Given** a shelf
- **When** a reader borrows
- **Then** a loan opens
### User Story 2 - Remind (Priority: P3)
1. **Given** a late book, **When** night falls, **Then** an email is sent.
## Requirements *(mandatory)*
- FR-1: The email names the book.`);
  expect(features).toMatchObject([
    { title: "Borrow", priority: "must-have", criteria: ["Given a shelf When a reader borrows Then a loan opens"] },
    { title: "Remind", priority: "nice-to-have", description: expect.stringContaining("FR-1") },
  ]);
});

test("a cycle and an unknown dependency are named and left out", () => {
  const { diagnostics } = drafted("- FR-1: A. (depends on FR-2)\n- FR-2: B. (depends on FR-1, FR-9)");
  expect(diagnostics.map(({ code, line }) => `${code} ${line}`)).toEqual([
    "dependency_cycle 2",
    "unknown_dependency 2",
  ]);
});

test("a file that is too long or too deep is refused", () => {
  for (const text of ["a".repeat(250_001), `${">".repeat(33)} a`]) expect(() => read(text)).toThrow(/over the limit/);
});
