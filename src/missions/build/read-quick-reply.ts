import { posix } from "node:path";
import * as z from "zod";
import { isRecord } from "../../formats/json/is-record.js";
import { plainLine } from "../../formats/plain-text.js";
import {
  evidentMethod,
  isTestable,
  marked,
  marksOf,
  otherMethods,
  testKinds,
} from "../../formats/spec/criterion-marks.js";
import { findExamples } from "../../languages/find-examples.js";
import { isTestFile } from "../../languages/index.js";
import { readJsonReply } from "../../models/replies/read-json-reply.js";
import { closedObject } from "../../models/simplify-schema.js";

const line = z.string().transform((text) => plainLine(text, 500).replace(/^`([^`]*)`$/, "$1"));
const filled = line.pipe(z.string().min(1, "must not be empty"));

const prose = z
  .string()
  .transform((text) => plainLine(text))
  .pipe(z.string().min(1, "must not be empty"));
const longestTitle = 72;
const mostCriteria = 8;
const title = filled
  .transform((text) => text.replace(/\.$/, ""))
  .pipe(z.string().max(longestTitle, `must be a whole phrase of at most ${longestTitle} characters`));
const checks = ["unit-test", "api-check", "playwright", "unchanged", ...otherMethods] as const;

const changeReply = z.object({
  title,
  summary: prose,
  refactor: z.boolean().default(false),
  criteria: z
    .array(
      z.preprocess(
        (given) => (typeof given === "string" ? { text: given } : given),
        z.object({ text: prose, check: z.enum([...checks, "test"]).optional() }),
      ),
    )
    .min(1, "needs at least one")
    .max(mostCriteria, `keep the ${mostCriteria} that matter most, or fewer`),
  clear: z.boolean().default(true),
  question: prose.or(z.literal("")).nullish(),
});

const functionReply = z.object({
  title,
  file: filled,
  function: filled,
  does: filled,
  examples: z.array(z.object({ call: filled, outcome: filled })),
  clear: z.boolean().default(true),
  question: line.nullish(),
});

const text = { type: "string" };

/** What a server constrains the reply to. `clear` comes first, or a small model would always think of a question. */
export const changeSchema = closedObject({
  title: text,
  summary: text,
  refactor: { type: "boolean" },
  criteria: { type: "array", items: closedObject({ text, check: { type: "string", enum: checks } }) },
  clear: { type: "boolean" },
  question: text,
});

/** The narrower shape that a tiny model is asked for. */
export const functionSchema = closedObject({
  title: text,
  file: text,
  function: text,
  does: text,
  examples: { type: "array", items: closedObject({ call: text, outcome: text }), minItems: 2, maxItems: 3 },
  clear: { type: "boolean" },
  question: text,
});

interface QuickFeature {
  title: string;
  /** What changes, and where. */
  summary: string;
  criteria: string[];
  questions: string[];
}

type Reading = QuickFeature | { problems: string[] };

/** The feature that a reply describes, or sentences that tell the planner what to put right. */
export function readQuickReply(reply: string, request: string, isSmall = false): Reading {
  const json = readJsonReply(reply);
  if ("problem" in json) return { problems: [json.problem] };
  const { value } = json;
  const isFunction = isRecord(value) && !("criteria" in value) && ("function" in value || "examples" in value);
  const read = isFunction ? readFunction(value, request) : readChange(value, request);
  return isSmall && "criteria" in read ? { ...read, criteria: heldToRequest(read.criteria, request) } : read;
}

/**
 * A small model loses the request's examples, and asks instead that some test file pass. Its tests are only as good as
 * the values in their criteria, since it invents the rest.
 */
function heldToRequest(criteria: string[], request: string): string[] {
  const squeezed = (words: string): string => words.replace(/[\s"'`]/g, "");
  const tested = squeezed(criteria.filter((criterion) => marksOf(criterion).verify === undefined).join());
  const lost = findExamples(request, request.match(/[\w$]+(?=\()/g) ?? []).flatMap(({ call, stated }) =>
    stated === undefined || tested.includes(squeezed(call)) ? [] : `\`${call}\` returns ${stated}.`,
  );
  const isOfOldTests = (criterion: string): boolean =>
    /\bpass/.test(criterion) && criterion.split(/[\s`]/).some(isTestFile);
  const rest = criteria.filter((criterion) => !isOfOldTests(criterion));
  return lost.length + rest.length > 0 ? [...new Set([...lost, ...rest])].slice(0, mostCriteria) : criteria;
}

function problemsOf({ issues }: z.ZodError): Reading {
  return { problems: issues.map(({ path, message }) => `"${path.join(".")}": ${message}.`) };
}

function readChange(value: unknown, request: string): Reading {
  const parsed = changeReply.safeParse(value);
  if (!parsed.success) return problemsOf(parsed.error);
  const { title, summary, refactor, criteria, clear, question } = parsed.data;
  if (summary.includes("countVowels") && !/vowel/i.test(request))
    return { problems: [`Describe this request, not the sample: ${plainLine(request, 500)}`] };
  const vague = criteria.filter(({ text }) => !isTestable(text));
  if (vague.length > 0)
    return { problems: vague.map(({ text }) => `Say what can be observed, in place of "${text}".`) };
  const texts = criteria.map(({ text, check }) => {
    const verify = otherMethods.find((method) => method === check) ?? evidentMethod(text);
    const isOfTests = verify === undefined || verify === "suite";
    const preservesBehaviour = isOfTests && (refactor || check === "unchanged");
    const testKind = verify ? undefined : testKinds.find((kind) => kind === check);
    return marked(sentence(text), { verify, testKind, preservesBehaviour });
  });
  if (refactor && !texts.some((text) => marksOf(text).preservesBehaviour))
    texts.push(marked("The existing tests keep passing.", { verify: "suite", preservesBehaviour: true }));
  return {
    title,
    summary: sentence(summary),
    criteria: [...new Set(texts)],
    questions: !clear && question ? [question] : [],
  };
}

function readFunction(value: unknown, request: string): Reading {
  const parsed = functionReply.safeParse(value);
  if (!parsed.success) return problemsOf(parsed.error);

  const { title, does, clear, question } = parsed.data;
  const file = posix.normalize(parsed.data.file);
  const signature = parsed.data.function.replace(/^(?:(?:export|async|function|def|func|fn) )+/, "");
  const examples = [...new Map(parsed.data.examples.map((example) => [example.call, example])).values()];
  const calls = examples.map(({ call }) => call);
  const problems = [...fileProblems(file), ...callProblems(signature, calls, request)];
  if (problems.length > 0) return { problems };
  return {
    title,
    summary: `\`${signature}\` in \`${file}\`: ${sentence(does)}`,
    criteria: examples.map(({ call, outcome }) => sentence(`When \`${call}\` is called, then ${clauseOf(outcome)}`)),
    questions: !clear && question ? [question] : [],
  };
}

const sentence = (words: string): string => (/[.!?]$/.test(words) ? words : `${words}.`);

/** A model gives a verb and a value, a whole clause, or the bare value. */
function clauseOf(outcome: string): string {
  if (/^(?:return|throw|raise|print|resolve|reject|yield|give|write)s /i.test(outcome))
    return `it ${outcome.charAt(0).toLowerCase()}${outcome.slice(1)}`;
  return /^(?:it|the|an?) \S+ /i.test(outcome) ? outcome : `it returns ${outcome}`;
}

function fileProblems(file: string): string[] {
  if (/^(?:\/|\.\.\/|~|\w:)/.test(file) || posix.extname(file) === "")
    return ['"file" must be a path inside the project, with its extension.'];
  return isTestFile(file) ? [`"file" must be the source file, and ${file} is a test.`] : [];
}

function callProblems(signature: string, calls: string[], request: string): string[] {
  const [, path, parameters] = /^([\p{L}\p{N}_$.:]+) ?\((.*)\)/u.exec(signature) ?? [];
  const name = path?.split(/[.:]/).at(-1);
  if (!name) return ['"function" must be a name with its parameters in brackets.'];
  if (name === "countVowels" && !/vowel/i.test(request))
    return [`Describe this request, not the sample: ${plainLine(request, 500)}`];
  const problems = calls.flatMap((call) => {
    if (!call.includes(`${name}(`)) return [`The example "${call}" must call ${name}(…).`];
    return parameters && call === signature ? [`Put real values in place of the parameters in "${call}".`] : [];
  });
  // With no parameters there is only one call to show.
  return calls.length < (parameters ? 2 : 1) ? [...problems, "Give two examples with different values."] : problems;
}
