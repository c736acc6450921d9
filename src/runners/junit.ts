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
  line: z.string().optional(),
  failure: problems.optional(),
  error: problems.optional(),
  skipped: z.unknown().optional(),
});
const suiteSchema = z.object({
  name: z.string().optional(),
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
  return (await readJunitCases(xml))?.map(({ name, classname, file, status, problem }): TestResult => {
    const suite = classname ? [classname] : [];
    const why = status === "failed" ? explainFailure({ message: problem, stack: problem }, folder) : { output: "" };
    const fullName = [...suite, name].join(" > ");
    return { suite, name, fullName, file: projectFile(file ?? classname ?? "", folder), status, ...why };
  });
}

interface JunitCase extends Pick<TestResult, "name" | "status" | "file" | "line"> {
  classname?: string;
  /** The names of the `testsuite` elements around it, outermost first. */
  suites: string[];
  problem: string;
}

export async function readJunitCases(xml: string): Promise<JunitCase[] | undefined> {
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
  return data && casesOf(data, []);
}

function casesOf(
  { testcase, testsuite = [], testsuites = [] }: z.infer<typeof suiteSchema>,
  suites: string[],
): JunitCase[] {
  const own = testcase.map(({ name, classname, file, line, failure, error, skipped }): JunitCase => {
    const problem = failure?.[0] ?? error?.[0];
    const status = problem ? "failed" : skipped === undefined ? "passed" : "skipped";
    const text = problem?.["#text"] || problem?.message || "";
    return { name, classname, file, line: Number(line) || undefined, suites, status, problem: text };
  });
  return [
    ...own,
    ...testsuites.flatMap((inner) => casesOf(inner, suites)),
    ...testsuite.flatMap((inner) => casesOf(inner, [...suites, inner.name ?? ""])),
  ];
}
