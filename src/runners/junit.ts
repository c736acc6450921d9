import { statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure, projectFile } from "./explain-failure.js";
import type { Runner, TestResult } from "./runner.js";

const problems = z.array(z.object({ message: z.string().optional(), "#text": z.string().optional() }));
const testCase = z.object({
  name: z.string().default(""),
  classname: z.string().optional(),
  file: z.string().optional(),
  failure: problems.optional(),
  error: problems.optional(),
  skipped: z.unknown().optional(),
});
const suiteSchema = z.object({
  testcase: z.array(testCase).default([]),
  get testsuite() {
    return z.array(suiteSchema).optional();
  },
  get testsuites() {
    return z.array(suiteSchema).optional();
  },
});

/** For any runner that the project's own command makes write JUnit XML. It cannot be narrowed to some files. */
export const junit: Runner = {
  name: "junit",
  instrument: (invocation) => invocation,
  async readReport({ gate, folder, scratch }) {
    const file = gate.junit && pathInside(folder, gate.junit);
    const written = file ? statSync(path.join(folder, file), { throwIfNoEntry: false })?.mtimeMs : undefined;
    // The scratch folder was made just before the run, so an older report is from another.
    if (!file || written === undefined || written < statSync(scratch).mtimeMs) return undefined;
    const tests = await readJunit(readBytes(folder, file)?.toString() ?? "", folder);
    return tests && { tests, loadFailures: [] };
  },
};

/** Undefined for text that is not such a report. */
export async function readJunit(xml: string, folder: string): Promise<TestResult[] | undefined> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(xml) !== true) return undefined;
  const parser = new XMLParser({
    // Node also writes a failure as an attribute, which would take the place of the element.
    ignoreAttributes: ["failure", "error", "skipped"],
    attributeNamePrefix: "",
    parseTagValue: false,
    alwaysCreateTextNode: true,
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const { data } = suiteSchema.safeParse(parser.parse(xml));
  return data && testsOf(data, folder);
}

function testsOf(
  { testcase, testsuite = [], testsuites = [] }: z.infer<typeof suiteSchema>,
  folder: string,
): TestResult[] {
  const own = testcase.map(({ name, classname, file, failure, error, skipped }): TestResult => {
    const suite = classname ? [classname] : [];
    const test = {
      suite,
      name,
      fullName: [...suite, name].join(" > "),
      file: projectFile(file ?? classname ?? "", folder),
    };
    const problem = failure?.[0] ?? error?.[0];
    if (problem === undefined) return { ...test, status: skipped === undefined ? "passed" : "skipped", output: "" };
    const message = problem["#text"] || problem.message || "";
    return { ...test, status: "failed", ...explainFailure({ message, stack: message }, folder) };
  });
  return [...own, ...[...testsuites, ...testsuite].flatMap((inner) => testsOf(inner, folder))];
}
