import fc from "fast-check";
import { expect, test } from "vitest";
import { checkMission } from "./check-mission.js";
import { hasSubstance, readReviewVerdicts } from "./read-deliverable.js";
import { readMission } from "./read-mission.js";
import { readTemplate } from "./read-template.js";

const runtime = `mission:
  key: tour
  title: Tour
  steps:
    - { id: pack, name: Pack, order: 1 }
    - { id: go, name: Go, order: 2, depends_on: [pack], prompt: Leave. }
  runtime: { loop_type: sequential, terminal_step: go }
`;
const template =
  "---\nstep_id: pack\nmission: tour\ntitle: Pack\n---\n## Context\n## Deliverables\n## Instructions\n## Success Criteria\n";

function codes(yaml: string, pack = template, more: Record<string, string> = {}) {
  const texts: Record<string, string> = { "command-templates/pack.md": pack, ...more };
  const files = {
    find: (file: string) => (texts[file] ? { file, text: texts[file], builtIn: false } : undefined),
    contentTemplates: () => Object.keys(more).map((name) => ({ name, file: name })),
  };
  return checkMission(yaml, "missions/tour/mission-runtime.yaml", files).diagnostics.map(
    (d) => `${d.severity} ${d.code}`,
  );
}

test("a sound mission draws nothing, however it was saved", () => {
  const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect([codes(runtime), codes(windows(runtime), windows(template))]).toEqual([[], []]);
});

test.each([
  ["sequential", "parallel", "error unsupported_loop"],
  ["terminal_step: go", "terminal_step: fly", "error unknown_step"],
  ["terminal_step: go", "terminal_step: pack", "warning unreachable_step"],
  ["[pack]", "[go]", "error dependency_cycle"],
  ["[pack]", "[]", "warning broken_chain"],
  ["order: 2", "order: 5", "warning step_order"],
  ["name: Go, ", "", "warning missing_field"],
  ["key: tour", "key: trip", "warning key_mismatch"],
  [", prompt: Leave.", "", "warning missing_template"],
  ["prompt: Leave.", "prompt_template: ../../x.md", "error path_outside"],
  ["loop_type: sequential", "prompt_template_dir: /notes", "error path_outside"],
])("a runtime with %j made %j draws %s", (from, to, code) => expect(codes(runtime.replace(from, to))).toContain(code));

test.each([
  ["title: Pack\n", "", "warning missing_field"],
  ["step_id: pack", "step_id: go", "warning template_mismatch"],
  ["## Context", "```\n## Context\n```", "warning missing_section"],
  ["## Context", "## Context\nSee ../templates/list.md.", "warning broken_reference"],
  ["## Context", "## Context\nRead .claude/commands/x.md", "warning doctrine_path"],
  ["Pack\n---", "Pack", "error unclosed_front_matter"],
  ["title: Pack", "title: Pack\ndeliverables: [../x.md]", "error path_outside"],
  ["title: Pack", "title: Pack\ndeliverables: [{ file: x.md, reopens: go }]", "error unknown_step"],
])("a template with %j made %j draws %s", (from, to, code) =>
  expect(codes(runtime, template.replace(from, to))).toEqual([code]),
);

test("a content template must be referred to, and stand alone", () => {
  const list = { "templates/list.md": "The doctrine is at https://example.invalid/list" };
  expect(codes(runtime, template, list)).toEqual(["warning unused_template"]);
  expect(codes(runtime, `${template}See ../templates/list.md`, list)).toEqual(["warning external_service"]);
});

test("dependencies, then order, decide the walk", () => {
  const yaml = "mission: {key: k}\nsteps: [{id: c, depends_on: [a], order: 1}, {id: a, order: 3}, {id: b, order: 2}]";
  expect(readMission(yaml, "f").value?.steps.map(({ id }) => id)).toEqual(["b", "a", "c"]);
});

test("a verdict is read through emphasis, and only on a line of its own", () => {
  expect(readReviewVerdicts("**Verdict:** Approved.\r\n")).toEqual(["approved"]);
  expect(readReviewVerdicts("Verdict: not approved\nI cannot say Verdict: approved")).toEqual([]);
});

test("headings, comments, placeholders and scaffold lines are not substance", () => {
  expect(hasSubstance("Notes\n===\n<!-- a\nb -->\n- [fill in]\nTODO\nList them.\n", ["List them."])).toBe(false);
  expect(hasSubstance("# Notes\n不要です\n", [])).toBe(true);
});

test("a damaged file is read or explained, never thrown on", () => {
  const damage = fc.property(fc.nat(220), fc.nat(20), fc.string(), (at, cut, text) => {
    const spoil = (whole: string) => whole.slice(0, at) + text + whole.slice(at + cut);
    for (const { value, diagnostics } of [readMission(spoil(runtime), "f"), readTemplate(spoil(template), "f")]) {
      expect(value === undefined).toBe(diagnostics.some(({ severity }) => severity === "error"));
    }
  });
  fc.assert(damage, { seed: 5, numRuns: 200 });
});

test.each([
  ["**Verdict:** Approved\r\n", ["approved"]],
  ["## Verdict\n\nApproved.\n", ["approved"]],
  ["## Verdict\n\nVerdict: approved\n", ["approved"]],
  ["## Verdict\n\nNot approved\n", []],
  ["~~Verdict: approved~~\n", []],
  ["Verdict: ~~changes-requested~~ approved\n", ["approved"]],
  ["- [ ] Verdict: approved\n- [x] Verdict: changes-requested\n", ["changes-requested"]],
])("the hand-edited review %j says %j", (review, verdicts) => {
  expect(readReviewVerdicts(review)).toEqual(verdicts);
});
