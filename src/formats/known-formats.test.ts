import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampleBuilder, samplePlan, sampleSpec, sampleSprint } from "../../test/kit/sample-formats.js";
import { schema } from "../actions/schema.js";
import { hasErrors } from "./diagnostic.js";
import { formatOfContent } from "./format-of-content.js";
import { editJson } from "./json/edit-json.js";
import { knownFormats } from "./known-formats.js";
import { validationDocument } from "./validation/validation-document.js";

const checks = [{ name: "gates_pass", status: "FAIL", evidence: "1 test failed" }];
const samples = {
  spec: sampleSpec({ sprints: ["one"], clarificationQuestions: [], nonFunctionalRequirements: [], constraints: [] }),
  sprint: sampleSprint(),
  plan: samplePlan(),
  builder: sampleBuilder(),
  validation: validationDocument({ taskId: "fees", verdict: "FAIL", checks, criteria: [] }),
};
const surroundings = { task: () => ({ stages: [], fileExists: () => true }), projectConfig: () => ({}) };
const pathsIn = (value) =>
  Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, child]) => {
    const part = Array.isArray(value) ? Number(key) : key;
    return [[part], ...pathsIn(child).map((rest) => [part, ...rest])];
  });

describe.each(Object.entries(samples))("a %s", (name, sample) => {
  const format = knownFormats.find((known) => known.name === name);
  const text = JSON.stringify(sample, null, 2);

  test("is told by its content, and draws nothing", async () => {
    expect(formatOfContent(sample)).toBe(format);
    expect((await format.read(text, "a.json", surroundings)).diagnostics).toEqual([]);
  });

  test("with any value anywhere gets located advice, and is clean only if its JSON Schema agrees", async () => {
    const fits = new Ajv({ validateFormats: false }).compile((await schema({ format: name })).schema);
    expect([fits(sample), fits({})]).toEqual([true, false]);
    const junk = fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...pathsIn(sample)), junk, async (path, given) => {
        const edited = editJson(text, [{ path, value: given }]);
        const { value, diagnostics } = await format.read(edited, "a.json", surroundings);
        expect(value === undefined).toBe(hasErrors(diagnostics));
        expect(diagnostics.filter(({ line, column, fix }) => !line || !column || !fix)).toEqual([]);
        expect(diagnostics.length > 0 || fits(JSON.parse(edited))).toBe(true);
      }),
      { seed: 15, numRuns: 150 },
    );
  });
});
