import { type Diagnostic, warning } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";
import { marked, marksOf, unmarked, withSource } from "../spec/criterion-marks.js";
import type { FeatureDraft, SpecDraft } from "../spec/draft-spec.js";
import { wordingOf } from "../spec/list-promises.js";
import { draftFeatures, type Origin } from "./draft-features.js";
import { listDeclarations } from "./list-declarations.js";
import { descendantsOf, type MarkdownBlock, outlineMarkdown } from "./outline-markdown.js";
import { readFeatureSpec } from "./read-feature-spec.js";

export type SpecTool = "spec-kit" | "openspec" | "kiro";

/** What a spec's Markdown says, in a PlanSpec's terms. */
export interface SpecContent extends Omit<SpecDraft, "specId" | "now" | "mode" | "preset"> {
  diagnostics: Diagnostic[];
}

interface SpecText {
  file: string;
  text: string;
}

/** The tool whose layout a text has, where its words tell. */
export function toolOfText(text: string): SpecTool | undefined {
  if (/\bFR-?\d/.test(text)) return undefined;
  if (/^#{2,4} +(?:Requirement:|(?:ADDED|MODIFIED|REMOVED|RENAMED) Requirements)/im.test(text)) return "openspec";
  return /^#{2,4} +Requirement \d/im.test(text) && /\bshall\b/i.test(text) ? "kiro" : undefined;
}

/** Each criterion is marked with its id at home. */
export function readForeignSpec(tool: SpecTool, texts: readonly SpecText[]): SpecContent {
  const read = { "spec-kit": readSpecKit, openspec: readOpenSpec, kiro: readKiro }[tool];
  const [first, ...others] = texts.map(read);
  const all = first ? [first, ...others] : [];
  const content = first && others.length === 0 ? first : joined(all);
  const { features, diagnostics } = withDistinctIds(content.features, texts.length === 1 ? texts[0]?.file : undefined);
  return { ...content, features, diagnostics: [...content.diagnostics, ...diagnostics] };
}

function joined(all: SpecContent[]): SpecContent {
  return {
    title: "",
    description: all[0]?.description ?? "",
    features: inARow(all.flatMap(({ features }) => features)),
    constraints: all.flatMap(({ constraints = [] }) => constraints),
    diagnostics: all.flatMap(({ diagnostics }) => diagnostics),
  };
}

/** spec-kitty's own spec.md has this layout too. There, a requirement that a scenario shows needs no criterion of its own. */
export function readSpecMd({ file, text }: SpecText, origin?: Origin): SpecContent {
  const source = readFeatureSpec(text, file);
  const { features, diagnostics } = draftFeatures(source, file, origin);
  const { constraints, assumptions, outOfScope, questions, entities } = source;
  return {
    ...{
      title: source.heading,
      description: source.summary,
      features,
      constraints,
      assumptions,
      outOfScope,
      questions,
    },
    nonFunctionalRequirements: source.nonFunctional,
    techNotes: entities.length > 0 ? { dataModel: entities.join("\n") } : undefined,
    diagnostics: [...source.diagnostics, ...diagnostics],
  };
}

function readSpecKit(written: SpecText): SpecContent {
  const { text, diagnostics } = withRepeatsLettered(written);
  const content = readSpecMd(text);
  const requirement = /^(FR[^:\s]+): (.*)/gm;
  const stories = [...text.text.matchAll(/^[#* ]+(?:User Story|US) ?-?(\d+(?:[a-z]\b)?)(.*)/gim)].map(
    ([, number, title = ""]) => ({
      number,
      words: wordingOf(title),
    }),
  );
  const features = content.features.map((feature, index) => {
    const at = stories.findIndex(({ words }) => words.includes(wordingOf(feature.title)));
    const story = at < 0 ? `S${index + 1}` : `US${stories.splice(at, 1)[0]?.number}`;
    const own = [...feature.description.matchAll(requirement)].map(([, id = "", words = ""]) => ({ id, words }));
    const scenarios = feature.criteria.filter(
      (one) => !own.some(({ id, words }) => one.startsWith(`${words} (${id})`.trim())),
    );
    const criteria = [
      ...scenarios.map((one, place) => withSource(one, `${story}.${place + 1}`)),
      ...own.map(({ id, words }) => withSource(words, id)),
    ];
    return { ...feature, criteria };
  });
  return { ...content, features, diagnostics: [...diagnostics, ...content.diagnostics] };
}

/** Two entries of one list under one id are two requirements. Read as one, a test of either would prove both. */
function withRepeatsLettered({ file, text }: SpecText): { text: SpecText; diagnostics: Diagnostic[] } {
  const { declarations, repeated } = listDeclarations(outlineMarkdown(text, file));
  const lines = text.split(/\r\n?|\n/);
  const diagnostics = repeated.flatMap(({ id, key, text: words, block: { line, kind } }) => {
    const first = declarations.find((one) => one.key === key);
    const free = [..."bcdefghijklmnopqrstuvwxyz"].find((letter) => !lines.some((one) => one.includes(id + letter)));
    if (!free || !/^FR.*\d$/.test(id) || first?.block.kind !== kind || first.text === words) return [];
    lines[line - 1] = lines[line - 1]?.replace(id, id + free) ?? "";
    const message = `${id} is declared twice, so this one is known as ${id}${free}`;
    return warning("repeated_id", message, { file, line, fix: "renumber one" });
  });
  return { text: { file, text: lines.join("\n") }, diagnostics };
}

const wordsUnder = (block: MarkdownBlock): string =>
  descendantsOf(block)
    .map(({ text }) => text)
    .join(" ");
const wordsOf = (block: MarkdownBlock): string => `${block.text} ${wordsUnder(block)}`.trim();

function readOpenSpec({ file, text }: SpecText): SpecContent {
  const blocks = outlineMarkdown(text, file);
  const placed = new Set<MarkdownBlock>();
  const features = blocks.flatMap((heading): FeatureDraft[] => {
    const name = heading.kind === "heading" ? /^Requirement ?: ?(.+)/i.exec(heading.text)?.[1] : undefined;
    if (name === undefined) return [];
    for (const block of descendantsOf(heading)) placed.add(block);
    const scenarios = heading.children.filter(({ kind }) => kind === "heading");
    const rule = heading.children
      .filter(({ kind }) => kind !== "heading")
      .map(wordsOf)
      .join("\n");
    if (/^REMOVED\b/i.test(heading.parent?.text ?? "")) {
      const criterion = withSource(marked(`"${name}" is gone.`, { verify: "manual" }), name);
      return [{ title: `Remove: ${name}`, description: wordsUnder(heading) || name, criteria: [criterion] }];
    }
    const criteria = scenarios.map((scenario) => {
      const title = scenario.text.replace(/^Scenario ?: ?/i, "");
      // With the rule itself, since a scenario means something else once that is reworded.
      return withSource(`${title}: ${wordsUnder(scenario)}${rule && ` — ${rule}`}`, `${name} / ${title}`);
    });
    return [
      { title: name, description: rule, criteria: criteria.length > 0 ? criteria : [withSource(rule || name, name)] },
    ];
  });
  const renames = blocks.filter(({ kind, text }) => kind === "heading" && /^RENAMED\b/i.test(text));
  for (const block of renames.flatMap(descendantsOf)) placed.add(block);
  const content = contentOf(file, blocks, features, placed);
  return {
    ...content,
    constraints: [...renames.map((one) => `Renamed: ${wordsUnder(one)}`), ...(content.constraints ?? [])],
  };
}

const binds = /\b(?:SHALL|MUST)\b|\bshall\b/;

const numbering =
  /^([ \t]*)(\*\*)?(?:(\d+[a-z]?\\?\.\d+[a-z]?)(?:\\?[.):])?|\\?\(?(\d+[a-z]?)(?:\\?[.):]|[．、]| [-–]))(?:\*\*)?[ \t]*(?=[\p{L}*_`])/u;
const opensRule = /^[*_]*(?:WHEN|IF|WHILE|WHERE|GIVEN|THE)\b/;

/** People number a rule in ways that Markdown takes for more of the rule before: `1\.`, `2.IF`, `(3)`, `4a.`. */
function asListItem(line: string): { line: string; typed?: string } {
  const plain = /^\s*(\d+)[.)] /.exec(line)?.[1];
  const [mark, indent = "", bold = "", dotted, typed] = numbering.exec(line) ?? [];
  const rest = line.slice(mark?.length);
  if (!mark || !(opensRule.test(rest) || (binds.test(rest) && /^[*_]*\p{Lu}|^\p{Lo}/u.test(rest))))
    return { line, typed: plain };
  // Only a list that starts at 1 can interrupt a paragraph.
  const opening = mark.trimEnd().endsWith("**") ? "" : bold;
  return { line: `${indent}1. ${opening}${dotted ? `${dotted} ` : ""}${rest}`, typed };
}

/** A requirement is a heading that says so, or the nearest one above a list of SHALLs. Other languages keep those words. */
function readKiro({ file, text }: SpecText): SpecContent {
  const lines = text.split(/\r\n?|\n/).map(asListItem);
  const blocks = outlineMarkdown(lines.map(({ line }) => line).join("\n"), file);
  const isLabel = ({ text: words }: MarkdownBlock): boolean =>
    /acceptance|criteri|受け?入|验收|驗收|수락|критери/i.test(words) && !/^requirement/i.test(words);
  const isRequirement = (block: MarkdownBlock): boolean =>
    block.kind === "heading" &&
    block.depth > 1 &&
    !isLabel(block) &&
    (/^Requirement \d/i.test(block.text) ||
      block.children.some((child) =>
        child.kind === "heading"
          ? isLabel(child)
          : child.kind === "item" && binds.test(child.text) && /^\D{0,20}\d/.test(block.text),
      ));
  const headings = blocks.filter(isRequirement);
  const ownerOf = (block: MarkdownBlock | undefined): MarkdownBlock | undefined =>
    block && (headings.includes(block) ? block : ownerOf(block.parent));
  // A bullet that only labels the list below it is no rule.
  const isRule = (block: MarkdownBlock): boolean =>
    block.kind === "item" && !(block.text.length < 40 && isLabel(block));
  const isInItem = ({ parent }: MarkdownBlock): boolean => parent !== undefined && (isRule(parent) || isInItem(parent));

  const placed = new Set<MarkdownBlock>();
  const features = headings.flatMap((heading, index): FeatureDraft[] => {
    const number = /^\D{0,20}?(\d+(?:\.\d+)*(?:[a-z]\b)?)/i.exec(heading.text)?.[1] ?? `${index + 1}`;
    const own = descendantsOf(heading).filter((block) => ownerOf(block) === heading && !isInItem(block));
    for (const block of descendantsOf(heading)) placed.add(block);
    const [story, criteria]: [string[], string[]] = [[], []];
    for (const block of own.filter(({ kind }) => kind !== "heading")) {
      const typed = lines[block.line - 1]?.typed;
      const words = isRule(block) ? wordsOf(block) : block.text;
      const isNumbered = /^\d+[a-z]?\.\d+[a-z]?\.? /.test(words);
      if (isRule(block) && !isNumbered && (typed || binds.test(words)))
        criteria.push(withSource(words, `${number}.${typed ?? criteria.length + 1}`));
      else if (!isNumbered) story.push(words);
      else
        for (const [, id = "", rest = ""] of words.matchAll(
          /(\d+[a-z]?\.\d+[a-z]?)\.? (.*?)(?= \d+\.\d+\.? \p{Lu}{2}|$)/gu,
        ))
          criteria.push(withSource(rest, id));
    }
    const description = story.filter((words) => !/^acceptance criteria:?$/i.test(words)).join("\n");
    if (criteria.length === 0 && description === "") return [];
    const named =
      heading.text.replace(/^\D{0,20}?[\d.]+(?:(?<=\d)[a-z]\b)?\W*/i, "") ||
      /\bI want (?:to )?(.+?)(?:,? so that|$)/i.exec(description)?.[1];
    return [
      {
        title: plainLine(named || heading.text, 80),
        description,
        criteria: criteria.length > 0 ? criteria : [withSource(description, number)],
      },
    ];
  });
  return contentOf(file, blocks, features, placed);
}

/** A rule that stands outside every requirement is kept as a constraint, with a warning. */
function contentOf(
  file: string,
  blocks: MarkdownBlock[],
  features: FeatureDraft[],
  placed: Set<MarkdownBlock>,
): SpecContent {
  const outside = blocks.filter((block) => !placed.has(block));
  const purpose = outside.find(({ kind }) => kind === "paragraph");
  const stray = outside
    .filter((block) => block !== purpose)
    .filter(
      ({ kind, text }) =>
        kind !== "code" && (/\bSHALL\b/.test(text) || (kind === "heading" && /^Scenario:/i.test(text))),
    );
  const message = "this stands under no requirement, so it is a constraint and no test has to prove it";
  return {
    title: "",
    description: purpose?.text ?? "",
    features: inARow(features),
    constraints: stray.map(wordsOf),
    diagnostics: stray.map(({ line }) =>
      warning("unplaced_rule", message, { file, line, fix: "move it under a requirement" }),
    ),
  };
}

/** These tools state no dependencies, and a requirement usually builds on the one before it. */
function inARow(features: FeatureDraft[]): FeatureDraft[] {
  return features.map((feature, index) => ({ ...feature, dependencies: index > 0 ? [`feat-${index}`] : [] }));
}

/** A test that is linked to a shared id would prove both its criteria. So the first keeps it, and each later one takes a free id. */
function withDistinctIds(
  drafts: readonly FeatureDraft[],
  file: string | undefined,
): { features: FeatureDraft[]; diagnostics: Diagnostic[] } {
  const keyOf = (id: string): string => id.toLowerCase().replace(/\b0+(?=\d)/g, "");
  const taken = new Set(drafts.flatMap(({ criteria }) => criteria.map((text) => keyOf(marksOf(text).source ?? ""))));
  const seen = new Set<string>();
  const diagnostics: Diagnostic[] = [];
  const distinguish = (text: string): string => {
    const { source } = marksOf(text);
    if (source === undefined) return text;
    if (!seen.has(keyOf(source))) {
      seen.add(keyOf(source));
      return text;
    }
    const stem = /^(\w+(?:\.\w+)*\.)\d+[a-z]?$/.exec(source)?.[1];
    const numbered = (number: number): string => (stem ? `${stem}${number}` : `${source} [${number}]`);
    let number = 2;
    while (taken.has(keyOf(numbered(number)))) number++;
    const id = numbered(number);
    taken.add(keyOf(id));
    const message = `two criteria have the id ${source}, so "${plainLine(unmarked(text), 60)}" is known as ${id}`;
    diagnostics.push(warning("repeated_id", message, { file, fix: `give each its own ${stem ? "number" : "name"}` }));
    return text.replace(`(source: ${source})`, () => `(source: ${id})`);
  };
  return { features: drafts.map((draft) => ({ ...draft, criteria: draft.criteria.map(distinguish) })), diagnostics };
}
