import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readForeignSpec } from "../src/formats/feature/read-foreign-spec.js";
import { codeOf, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer } from "./kit/scripted-server.js";

const kiroFolder = ".kiro/specs/hours";
const kiroFile = `${kiroFolder}/requirements.md`;
const kiro = (...rules) =>
  `# Requirements\n\n### Requirement 1\n\n**User Story:** As a cook, I want hours, so that I can time a roast.\n\n#### Acceptance Criteria\n\n${rules.map((rule, at) => `${at + 1}. ${rule}\n`).join("")}`;
const converts = "WHEN hours are given THEN the library SHALL give seconds";
const refuses = "IF they are negative THEN the library SHALL refuse";
const openSpec = `## ADDED Requirements

### Requirement: Hours (whole)
The library SHALL convert hours.

#### Scenario: Two hours
- **WHEN** two are given
- **THEN** 7200 comes back

#### Scenario: No hours
- **WHEN** none are given
- **THEN** 0 comes back
`;
const specKit = "# Hours\n\n## Requirements\n\n- **FR-001**: It MUST take a count (required) and a unit (optional).\n";

const hours = (comment = "") => ({
  "src/hours.js": codeOf("hours", "n * 3600"),
  "test/hours.test.js": testOf("hours", "two hours", "assert.equal(hours(2), 7200)").replace(
    /^test\(/m,
    `${comment}\ntest(`,
  ),
});
const statesOf = ({ criteria }) => criteria.map(({ source, state }) => `${source} ${state}`);

test.for([
  [kiroFolder, { [kiroFile]: kiro(converts, refuses) }, "1.1", ["1.1 proven", "1.2 untested"]],
  ["specs/001-hours", { "specs/001-hours/spec.md": specKit }, "FR-001", ["FR-001 proven"]],
  [
    "openspec/changes/add-hours",
    { "openspec/changes/add-hours/specs/time/spec.md": openSpec },
    "Two hours",
    ["Hours [whole] / Two hours proven", "Hours [whole] / No hours untested"],
  ],
])("verify, status and check take %s where it lies", async ([folder, files, id, states]) => {
  const project = new ScratchProject({ ...units, ...files }).commit().write(hours(`// spec: ${id}`));
  expect(statesOf(await project.specproof("verify", "--spec", folder))).toEqual(states);
  expect((await project.specproof("status")).otherSpecs).toMatchObject([{ folder }]);
  expect((await project.specproof("check", folder)).files).toMatchObject([{ ok: true }]);
  expect((await project.specproof("run", folder, "--dry-run")).sprints).toHaveLength(1);
  expect(project.exists(".bober")).toBe(false);
});

test("a criterion that the change deletes from the spec is still owed", async () => {
  const project = new ScratchProject({ ...units, [kiroFile]: kiro(converts, refuses) }).commit();
  project.write({ ...hours("// spec: 1.1"), [kiroFile]: kiro(converts) });
  expect(statesOf(await project.specproof("verify", "--spec", "hours"))).toEqual(["1.1 proven", "1.2 untested"]);
});

test("spec keeps a person's edits, and names one that it cannot keep", async () => {
  const project = new ScratchProject({ "specs/001-hours/spec.md": specKit });
  const { file } = await project.specproof("spec");
  const stored = project.readJson(file);
  expect(stored.features[0].acceptanceCriteria[0]).toContain("a count (required) and a unit (optional)");
  const mine = { ...stored.features[0], priority: "should-have", acceptanceCriteria: ["AC1: When 2, then 7200."] };
  project.write({
    [file]: { ...stored, features: [mine, { ...mine, featureId: "feat-9", title: "Mine", description: "Own" }] },
  });
  expect((await project.specproof("spec", "001")).change).toBe("unchanged");

  project.write({ "specs/001-hours/spec.md": specKit.replace("a count", "a number") });
  const { diagnostics } = await project.specproof("spec", "001");
  expect(diagnostics.filter(({ code }) => code === "edit_replaced")).toMatchObject([
    { message: expect.stringContaining("then 7200") },
  ]);
  expect(project.readJson(file).features).toMatchObject([
    { priority: "should-have", acceptanceCriteria: [expect.stringContaining("a number")] },
    { title: "Mine" },
  ]);
});

test("ids are those that the writer typed", () => {
  const sources = (tool, text) =>
    readForeignSpec(tool, [{ file: "s.md", text }]).features.flatMap(({ criteria }) =>
      criteria.map((one) => /source: (.*)\)/.exec(one)[1]),
    );
  const story = (n, title) =>
    `### User Story ${n} - ${title} (Priority: P1)\n\n1. **Given** a cart, **When** it is paid, **Then** ${title} follows\n\n`;
  expect(sources("spec-kit", `# Shop\n\n${story(1, "Receipts")}${story(3, "Refunds")}`)).toEqual(["US1.1", "US3.1"]);
  const nested =
    "### Requirement 3\n\n- **Acceptance Criteria:**\n  1. It SHALL add\n  2. It SHALL round\n\n### Requirement 5\n\n- 5.1 It SHALL print\n- 5.3 It SHALL mail\n";
  expect(sources("kiro", nested)).toEqual(["3.1", "3.2", "5.1", "5.3"]);
});

test("a question that a person added still holds the spec after spec has run again", async () => {
  const project = new ScratchProject({ [kiroFile]: kiro(converts) });
  const { file } = await project.specproof("spec");
  const clarificationQuestions = [{ questionId: "Q1", category: "scope", question: "And days?" }];
  project.write({ [file]: { ...project.readJson(file), clarificationQuestions, status: "needs-clarification" } });
  expect(await project.specproof("spec")).toMatchObject({ change: "unchanged", open: [{ questionId: "Q1" }] });
});

test("no numbered rule of a Kiro spec is lost, whatever its words", () => {
  const rules = fc.array(fc.lorem({ maxCount: 6 }), { minLength: 1, maxLength: 12 });
  const keepsAll = (words) => {
    const [{ criteria }] = readForeignSpec("kiro", [{ file: "r.md", text: kiro(...words) }]).features;
    expect(criteria).toEqual(words.map((one, at) => `${one} (source: 1.${at + 1})`));
  };
  fc.assert(fc.property(rules, keepsAll), { seed: 1, numRuns: 40 });
});

describe("drift", () => {
  async function landed(files = {}) {
    const project = new ScratchProject({ ...units, [kiroFile]: kiro(converts), ...files }).commit();
    const writes = Object.entries(hours()).map(([path, content]) => ["write", { path, content }]);
    const proves = [{ criterion: "feat-1/AC1", tests: ["two hours"] }];
    const server = await scriptedServer({ "": [calling(...writes, ["finish", { summary: "Add hours", proves }])] });
    const { tasks } = await project.specproof("run", kiroFolder, ...server.flags);
    expect(statesOf(tasks[0])).toEqual(["1.1 proven"]);
    await project.specproof("apply");
    return project;
  }

  test("follows a sprint's proof through a move, a fault, a deletion and a rewording", async () => {
    const project = await landed();
    const after = async (files) => statesOf(await project.write(files).specproof("drift"));
    const { "test/hours.test.js": text } = hours();
    expect(await after({ "test/hours.test.js": null, "test/time.test.js": text })).toEqual(["1.1 kept"]);
    expect((await project.specproof("status")).drift).toMatchObject({ kept: 1, stale: false });
    expect(await after({ "src/hours.js": codeOf("hours", "n") })).toEqual(["1.1 failed"]);
    expect(await after({ "test/time.test.js": null })).toEqual(["1.1 untested"]);
    project.write({ [kiroFile]: kiro(refuses) });
    expect((await project.specproof("status")).drift.stale).toBe(true);
    expect(await after({})).toEqual(["1.1 reworded"]);
  });

  test("is not fooled by a later record, a namesake or a dropped sign", async () => {
    const suite = (name, fn, value) =>
      testOf(fn, "converts", `assert.equal(${fn}(2), ${value})`)
        .replace("{ test }", "{ describe, test }")
        .replace(/^test\(.*/ms, (body) => `// spec: 1.${name}\ndescribe("${fn}", () => { ${body} });`);
    const project = new ScratchProject({
      ...units,
      [kiroFile]: kiro(converts, "IF late THEN it SHALL give -5"),
    }).commit();
    project.write({
      ...hours(),
      "test/hours.test.js": suite(1, "hours", 7200),
      "test/more.test.js": suite(2, "minutes", 120),
    });
    const record = () => project.specproof("verify", "--spec", kiroFolder, "--record");
    await record();
    project.commit().write({ "test/hours.test.js": null });
    await record();
    project.write({ [kiroFile]: kiro(converts, "IF late THEN it SHALL give 5") });
    expect(statesOf(await project.specproof("drift"))).toEqual(["1.1 untested", "1.2 reworded"]);
  });

  test("keeps no criterion whose test lost an assertion", async () => {
    const checking = (body) => ({
      "test/hours.test.js": testOf("hours", "two hours", body).replace(/^test\(/m, "// spec: 1.1\ntest("),
    });
    const project = new ScratchProject({ ...units, [kiroFile]: kiro(converts) }).commit();
    project.write({ ...hours(), ...checking("{ assert.ok(hours); assert.equal(hours(2), 7200); }") });
    await project.specproof("verify", "--spec", kiroFolder, "--record");
    const { criteria } = await project.write(checking("{ assert.ok(hours); hours(2); }")).specproof("drift");
    expect(criteria).toMatchObject([{ state: "untested", evidence: '"two hours" has lost assertions' }]);
  });

  test("has nothing to go on when records are off", async () => {
    const project = await landed({ "specproof.yaml": "recordProofs: false\n" });
    expect(await project.specproof("drift")).toMatchObject({
      exitCode: 2,
      diagnostics: [{ code: "nothing_recorded" }],
    });
  });

  test("watches what verify recorded, also once OpenSpec has archived the change", async () => {
    const [open, archived] = ["add-hours", "archive/2026-03-01-add-hours"].map(
      (at) => `openspec/changes/${at}/specs/time/spec.md`,
    );
    const project = new ScratchProject({ ...units, [open]: openSpec }).commit().write(hours("// spec: Hours (whole)"));
    await project.specproof("verify", "--spec", "add-hours", "--record");
    const result = await project
      .write({ [open]: null, [archived]: openSpec })
      .commit()
      .specproof("drift");
    expect(result).toMatchObject({ exitCode: 0, diagnostics: [], criteria: [{ state: "kept" }, { state: "kept" }] });
    project.write({ "openspec/specs/time/spec.md": openSpec.replace("SHALL", "SHALL NOT") });
    expect((await project.specproof("drift")).criteria).toMatchObject([{ state: "reworded" }, { state: "reworded" }]);
  });
});
