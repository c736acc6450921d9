import { cellOf, type Declaration, isScenario, leadOf } from "./list-declarations.js";
import { ancestorsOf, descendantsOf, type MarkdownBlock, sectionOf, sectionOpenedBy } from "./outline-markdown.js";
import { type Priority, priorityIn, requirementsIn, withoutMarks } from "./read-marks.js";

export interface Story {
  /** Set for "User Story 2" and "US-2", by which requirements name it. */
  number?: string;
  title: string;
  text: string;
  priority?: Priority;
  /** The keys of the requirements that it names. */
  covers: string[];
}

export interface Scenario {
  text: string;
  covers: string[];
  story?: Story;
}

const storyHeading =
  /^(?:[\d.]+ )?(?:(user story|story|US)|(?:\w+ )?(?:scenario|journey|use case))(?:[ -]?(\d+[a-z]?|(?<=[ -])[A-Z])\b| ?(?=[:—–]|- ))[ .:—–-]*/i;
const laterStep = /^(?:when|then|and|but)\b/i;
const commentary = /^(?:why this priority|independent test|priority)\b/i;
const namedFirst = /^(?:FR-?[\w.]{1,12}(?:, | and | ?\/ ?)?){1,20}(?: ?[:：—–]| -)? /;

export function listScenarios(
  blocks: MarkdownBlock[],
  declarations: Declaration[],
): { stories: Story[]; scenarios: Scenario[] } {
  const declared = new Map(declarations.map((declaration) => [declaration.block, declaration]));
  const stories = new Map(blocks.flatMap((block) => (opensStory(block) ? [[block, storyOf(block)] as const] : [])));
  const scenarios = [...joinSteps(blocks)].flatMap(([block, texts]) => {
    const above = ancestorsOf(block);
    const story = above.map((ancestor) => stories.get(ancestor)).find(Boolean);
    const owner = above.map((ancestor) => leadOf(ancestor)?.id).find(Boolean) ?? "";
    if (declared.has(block) || stories.has(block) || (owner && !owner.startsWith("FR"))) return [];
    const section = sectionOf(block);
    const isPlaced = section === undefined || section === "scenarios" || section === "requirements";
    if (!isPlaced && section !== "edgeCases") return [];
    const isListed =
      section === "scenarios" &&
      (block.kind === "item" || block.kind === "row" || leadOf(block) !== undefined) &&
      block.parent?.kind !== "item" &&
      (story === undefined || (block.parent !== undefined && sectionOpenedBy(block.parent) === "scenarios"));
    return texts
      .filter((text) => isScenario({ ...block, kind: "item", text }) || (isListed && !commentary.test(text)))
      .map((text) => ({
        text: withoutMarks(text.replace(namedFirst, "").replace(/^AC-?\d+[:.]? /, "")),
        covers: requirementsIn(`${owner} ${text}`),
        story,
      }))
      .filter(({ text }) => text !== "");
  });
  return { stories: [...stories.values()], scenarios };
}

function opensStory(block: MarkdownBlock): boolean {
  const isHeading = (block.kind === "heading" && block.depth > 1) || block.depth === 7;
  if (!isHeading || !storyHeading.test(block.text)) return false;
  return !ancestorsOf(block).some((ancestor) => leadOf(ancestor) !== undefined || opensStory(ancestor));
}

function storyOf(block: MarkdownBlock): Story {
  const [lead = "", isUserStory, number] = storyHeading.exec(block.text) ?? [];
  const inside = descendantsOf(block);
  const told = inside.filter(
    (child) => child.kind !== "code" && !sectionOpenedBy(child) && !commentary.test(child.text) && !isStep(child),
  );
  const all = [block, ...inside].map(({ text }) => text).join(" ");
  const prose = told.filter((child) => !child.parent || child.parent === block || !sectionOpenedBy(child.parent));
  return {
    number: isUserStory && number,
    title: withoutMarks(block.text.slice(lead.length)) || block.text,
    text: withoutMarks(prose.map(({ text }) => text).join(" ")),
    priority: priorityIn(all),
    covers: requirementsIn(all),
  };
}

const isStep = (block: MarkdownBlock): boolean => isScenario(block) || /^(?:given|then|and)\b/i.test(block.text);

/** The scenarios that each block may hold. Given, When and Then often stand in separate items, cells or lines. */
function joinSteps(blocks: MarkdownBlock[]): Map<MarkdownBlock, string[]> {
  const joined = new Map<MarkdownBlock, string[]>();
  let open: string[] | undefined;
  for (const block of blocks) {
    if (open && block.kind !== "heading" && continues(open[0] ?? "", block.text)) {
      open[0] += ` ${block.text}`;
      continue;
    }
    const texts = block.kind === "heading" ? [] : block.kind === "code" ? gherkinOf(block.text) : [textOf(block)];
    joined.set(block, texts);
    open = block.kind !== "code" && /^(?:given|when)\b/i.test(texts[0] ?? "") ? texts : undefined;
  }
  return joined;
}

function continues(before: string, text: string): boolean {
  return before.length < 2000 && laterStep.test(text) && !(/^when\b/i.test(text) && /\bthen\b/i.test(before));
}

function textOf(block: MarkdownBlock): string {
  const [given, when, then] = [/^given/, /^when/, /^then/].map((header) => cellOf(block, header));
  if (when && then) {
    const named = requirementsIn(block.text).join(", ");
    return `${named ? `${named}: ` : ""}${given ? `Given ${given}, when` : "When"} ${when}, then ${then}`;
  }
  const parts =
    block.kind === "item" && block.text.endsWith(":") ? block.children.filter((child) => !isStep(child)) : [];
  return [block, ...parts].map(({ text }) => text).join(" ");
}

function gherkinOf(code: string): string[] {
  const steps = code.split("\n").map((line) => line.trim());
  const text = steps.map((step) => (/^(?:Given|When|Then|And|But) /.test(step) ? `${step} ` : step && "\n")).join("");
  return text.split(/\n|(?<!And )(?=Given )/).map((scenario) => scenario.trim());
}
