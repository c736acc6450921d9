import { type Diagnostic, warning } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";
import { evidentMethod, marked } from "../spec/criterion-marks.js";
import { cellOf, type Declaration, leadOf, listDeclarations } from "./list-declarations.js";
import { listScenarios, type Scenario, type Story } from "./list-scenarios.js";
import {
  descendantsOf,
  type MarkdownBlock,
  outlineMarkdown,
  type SectionKind,
  sectionOf,
  sectionOpenedBy,
} from "./outline-markdown.js";
import { clarificationsIn, withoutMarks } from "./read-marks.js";

/** What a feature's spec.md says, before it is divided into sprints. */
export interface FeatureSpec {
  /** The document's title, without a label such as "Feature Specification:". */
  heading: string;
  summary: string;
  requirements: Declaration[];
  /** Functional requirements that are not to be built. */
  dropped: Declaration[];
  stories: Story[];
  scenarios: Scenario[];
  edgeCases: string[];
  nonFunctional: { requirement: string; category?: string; verificationMethod?: string }[];
  constraints: string[];
  assumptions: string[];
  outOfScope: string[];
  entities: string[];
  questions: string[];
  diagnostics: Diagnostic[];
}

const isFunctional = ({ id }: Declaration): boolean => id.startsWith("FR");
const labelled = ({ id, text }: Declaration): string => `${id}: ${text}`;

/** The FR ids that a spec.md declares and has not withdrawn, as written. */
export function declaredRequirements(markdown: string): string[] {
  const { declarations } = listDeclarations(outlineMarkdown(markdown));
  return declarations.filter((entry) => isFunctional(entry) && !entry.dropped).map(({ id }) => id);
}

export function readFeatureSpec(markdown: string, file: string): FeatureSpec {
  const blocks = outlineMarkdown(markdown, file);
  const { declarations, repeated } = listDeclarations(blocks);
  const live = declarations.filter(({ dropped }) => !dropped);
  const dropped = declarations.filter((entry) => isFunctional(entry) && entry.dropped);
  const requirements = live.filter(isFunctional);
  const entries = (section: SectionKind): string[] => entriesOf(blocks, section);
  const byKey = new Map(requirements.map((requirement) => [requirement.key, requirement]));
  for (const { key, text } of repeated) {
    const first = byKey.get(key);
    if (first && first.text !== text) first.text += ` ${text}`;
  }
  return {
    heading: headingOf(blocks),
    summary: summaryOf(blocks),
    requirements,
    dropped,
    ...listScenarios(blocks, declarations),
    edgeCases: entries("edgeCases"),
    nonFunctional: [
      ...live
        .filter(({ id }) => id.startsWith("NFR"))
        .map((entry) => ({
          requirement: marked(labelled(entry), { verify: evidentMethod(entry.text) }),
          category: cellOf(entry.block, /^(?:category|type)/) ?? entry.title,
          verificationMethod: cellOf(entry.block, /^verif/),
        })),
      ...entries("nonFunctional").map((text) => ({ requirement: marked(text, { verify: evidentMethod(text) }) })),
    ],
    constraints: [...live.filter(({ id }) => id.startsWith("C")).map(labelled), ...entries("constraints")],
    assumptions: entries("assumptions"),
    outOfScope: [...entries("outOfScope"), ...dropped.map(labelled)],
    entities: entries("entities"),
    questions: [...new Set(blocks.flatMap(questionsOf))],
    diagnostics: repeated.map(({ id, block: { line } }) =>
      warning("repeated_requirement", `${id} is declared twice, and is read as one`, {
        file,
        line,
        fix: "renumber one",
      }),
    ),
  };
}

/** A section's entries that have no id, each with its sub-items. "Assumptions: …" on one line counts too. */
function entriesOf(blocks: MarkdownBlock[], section: SectionKind): string[] {
  const isContainer = (block: MarkdownBlock): boolean =>
    block.kind === "heading" || block.depth === 7 || sectionOpenedBy(block) !== undefined;
  const texts = blocks.flatMap((block) => {
    if (block.kind === "code" || isContainer(block) || leadOf(block)) return [];
    const [label = ""] = /^[^:]{1,30}:/.exec(block.text) ?? [];
    if (block.startsBold && label && sectionOpenedBy({ ...block, text: label }) === section) {
      return [block.text.slice(label.length)];
    }
    const { parent } = block;
    if (sectionOf(block) !== section || (parent && (leadOf(parent) || isUnderItem(block)))) return [];
    if (block.kind === "paragraph") return block.text.endsWith(":") ? [] : [block.text];
    return [[block, ...descendantsOf(block)].map(({ text }) => text).join(" ")];
  });
  return texts.map((text) => withoutMarks(plainLine(text))).filter((text) => !/^\(?(?:none|n\/a)?\.?\)?$/i.test(text));
}

function isUnderItem({ parent }: MarkdownBlock): boolean {
  return parent !== undefined && ((parent.kind === "item" && !sectionOpenedBy(parent)) || isUnderItem(parent));
}

function headingOf([first]: MarkdownBlock[]): string {
  if (first?.kind !== "heading" || first.depth !== 1) return "";
  return first.text.replace(/^(?:feature spec(?:ification)?|spec(?:ification|\.md)?|feature)(?: ?[:—–] ?| - |$)/i, "");
}

/** The opening prose, past lines such as "Status: Draft"; else the request that the header quotes. */
function summaryOf(blocks: MarkdownBlock[]): string {
  const prose = blocks.filter((block) => block.kind === "paragraph" && block.depth > 7 && !sectionOf(block));
  const isField = (block: MarkdownBlock): boolean =>
    (block.startsBold ? /^[^.:]{1,30}:/ : /^[\w ]{1,20}: \S+$/).test(block.text);
  const opening = prose.find((block) => !isField(block) && !leadOf(block) && !(block.parent && leadOf(block.parent)));
  const request = prose
    .map(({ text }) => /\bInput: (?:User description: )?["“]?([^"”]+)/.exec(text)?.[1])
    .find(Boolean);
  return withoutMarks(opening?.text ?? request ?? "");
}

/** Each question follows the words that it is about, since "which one?" cannot be answered alone. */
function questionsOf(block: MarkdownBlock): string[] {
  if (block.kind === "code") return [];
  const declares = leadOf(block) !== undefined && !block.text.includes("`[");
  const asked = clarificationsIn(block.text).flatMap((text) => text || (declares ? "what is meant here?" : []));
  if (asked.length === 0) return [];
  const about = plainLine(withoutMarks(block.text).replaceAll(" — ", ": "), 160);
  return asked.map((question) => (about ? `${about} — ${question}` : question));
}
