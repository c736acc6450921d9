import { ancestorsOf, type Block } from "./outline-markdown.js";

const sections = [
  [
    "outOfScope",
    /^(?:explicit(?:ly)? )?(?:out[- ]of[- ]scope|non[- ]?goals?|not in scope|exclusions|excluded|future work|deferred)\b/,
  ],
  ["nonFunctional", /^(?:non[- ]?functional|nfrs?\b(?!-?\d)|quality attributes)/],
  ["assumptions", /^(?:[\w-]+ (?:and |& )?)?assumptions?\b/],
  ["constraints", /^(?:[\w-]+ )?constraints?\b/],
  ["edgeCases", /^edge cases?\b/],
  ["entities", /^(?:key entities|data model)\b/],
  [
    "references",
    /\b(?:traceability|coverage (?:map|matrix)|change ?log)\b|^(?:clarifications|risks?|success criteria)\b/,
  ],
  ["scenarios", /^(?:[\w-]+ ){0,2}(?:scenarios|user stories|acceptance criteria|acceptance tests)\b|^acceptance:?$/],
  ["requirements", /^(?:[\w-]+ )?requirements\b|^functional\b/],
] as const;

export type Section = (typeof sections)[number][0];

/** The section that a heading, or a lead-in such as "Out of scope:", opens. */
export function sectionOpenedBy({ kind, text, depth }: Block): Section | undefined {
  const opens = kind === "heading" || (kind !== "row" && text.length < 60 && (depth === 7 || text.endsWith(":")));
  if (!opens) return undefined;
  const name = text.toLowerCase().replace(/^\P{L}+/u, "");
  return sections.find(([, pattern]) => pattern.test(name))?.[0];
}

/** The nearest section that we know. The document's title names none, whatever its words. */
export function sectionOf(block: Block): Section | undefined {
  return ancestorsOf(block)
    .filter(({ depth, line }) => depth > 1 || line > 1)
    .map(sectionOpenedBy)
    .find((section) => section !== undefined);
}
