import { withoutComments } from "../mission/read-deliverable.js";
import { plainLine } from "../plain-text.js";
import { checkDependencies } from "../rules/check-dependencies.js";
import { idKey, requirementsIn } from "./read-marks.js";

/** A line of plan.md such as `2. List a member's shelf: FR-003, FR-004; after 1`. */
export interface PlannedSprint {
  subject: string;
  /** The keys of its requirements. */
  takes: string[];
  /** The places in the list of the sprints that it needs first. Absent where the line does not say. */
  after?: number[];
}

/**
 * How a plan divides the requirements `declared` (ids as written), or what its author must put right.
 * Undefined for a plan with no Sprints section.
 */
export function readSprints(
  plan: string,
  declared: readonly string[],
): { sprints: PlannedSprint[] } | { faults: string[] } | undefined {
  const lines = listEntries(plan)?.map(readLine);
  if (lines === undefined) return undefined;
  const known = new Set(declared.map(idKey));
  const taken = new Set(lines.flatMap(({ takes }) => takes));
  const untaken = declared.filter((id) => !taken.has(idKey(id)));
  const graph = lines.map(({ number, after = [] }) => ({ id: number, dependsOn: after, idPath: [], listPath: [] }));
  const faults = [
    ...(untaken.length > 0 ? [`no sprint takes ${untaken.join(", ")}`] : []),
    ...lines.flatMap(({ number, subject, takes, isUnclear }) => [
      ...(subject ? [] : [`sprint ${number} has no subject`]),
      ...(takes.some((key) => known.has(key)) ? [] : [`sprint ${number} takes no requirement of spec.md`]),
      ...(isUnclear ? [`"after" in sprint ${number} must list sprints' numbers, or say none`] : []),
    ]),
    ...checkDependencies("sprint", graph).map(({ message }) => message),
  ];
  if (faults.length > 0) return { faults };
  const places = new Map(lines.map(({ number }, place) => [number, place]));
  return {
    sprints: lines.map(({ subject, takes, after }) => ({
      subject,
      takes,
      after: after?.flatMap((number) => places.get(number) ?? []),
    })),
  };
}

interface Entry {
  number: number;
  text: string;
}

/** The numbered items under the heading, each with the lines that it wraps onto. */
function listEntries(plan: string): Entry[] | undefined {
  let entries: Entry[] | undefined;
  let [depth, inCode, wraps] = [0, false, false];
  for (const line of withoutComments(plan).split(/\r\n?|\n/)) {
    if (/^\s*(?:```|~~~)/.test(line)) inCode = !inCode;
    if (inCode) continue;
    const [, marks, heading = ""] = /^(#{1,6}) (.*)/.exec(line) ?? [];
    if (marks && entries && marks.length <= depth) break;
    if (marks && !entries && /^[\s\d.*]*sprints[\s:*#]*$/i.test(heading)) [entries, depth] = [[], marks.length];
    const [, number, text = ""] = /^ {0,2}(\d{1,4})[.)] (.*)/.exec(line) ?? [];
    wraps = number !== undefined || (wraps && /^\s+(?![-*+] |\d+[.)] )\S/.test(line));
    const last = entries?.at(-1);
    if (number !== undefined) entries?.push({ number: Number(number), text });
    else if (wraps && last) last.text += line;
  }
  // Markdown lets every item be numbered 1.
  const isLazy = entries?.every(({ number }) => number === 1);
  return isLazy ? entries?.map(({ text }, place) => ({ number: place + 1, text })) : entries;
}

const order = /^:? (?:none|nothing|(?:sprints? )?\d{1,4}(?:(?:,|,? and) ?(?:sprint )?\d{1,4})*(?![\d–-]| to \d))/i;

function readLine({ number, text }: Entry): PlannedSprint & { number: number; isUnclear: boolean } {
  const line = plainLine(text)
    .replaceAll("**", "")
    .replace(/[\u2010\u2011]/g, "-");
  const listed = line.search(/: `?FR-?[A-Z]*-?\d/);
  const start = listed >= 0 ? listed : line.search(/`?\bFR-?[A-Z]*-?\d|$/);
  const [named = "", ...rest] = line.slice(start).split(/\bafter\b/i);
  const stated = rest.length > 0 ? order.exec(rest.join("after"))?.[0] : undefined;
  return {
    number,
    subject: line.slice(0, start).replace(/[ :;,.(—–-]{1,8}$/, ""),
    takes: requirementsIn(named),
    after: stated === undefined ? undefined : (stated.match(/\d+/g) ?? []).map(Number),
    isUnclear: rest.length > 0 && stated === undefined,
  };
}
