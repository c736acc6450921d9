import { descendantsOf, type MarkdownBlock, sectionOf, sectionOpenedBy } from "./outline-markdown.js";
import { dependenciesIn, idKey, type Priority, priorityIn, priorityNamed, withoutMarks } from "./read-marks.js";

/** An entry that starts with its id: FR-001, NFR-2, C-003. */
export interface Declaration {
  /** As written. */
  id: string;
  key: string;
  block: MarkdownBlock;
  title?: string;
  text: string;
  priority?: Priority;
  dependsOn: string[];
  /** Withdrawn, or listed as out of scope. */
  dropped: boolean;
}

const leadingId =
  /^(?:~~|[[`]|[^\p{L}\p{N}\p{P}\s]{1,4} )?((?:N?FR-?(?:[A-Z]{1,8}-?)?|C-|CON-|SC-)\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?)(?![\w'’])(?:~~|[\]`])?/u;
const anotherId = /^ ?(?:[,/&+–…]|\.{2,3}|and|to|through|or)? ?(?:N?FR-?\d)|^\/\d/;
const separator = /^(?: ?[:：.)—–]| -) ?/;
const givenThen = /\b(?:given|when)\b.{1,2000}?\bthen\b/i;
const titleHeader = /^(?:title|name|summary|short|area|capability)/;
const asideHeader =
  /^(?:#|no\.?|id|.* id|status|state|priority|prio|moscow|category|type|owner|source|phase|wps?|issues?|refs?|rationale|stor(?:y|ies)|us|depend.*|trace.*|maps to|verif.*)$/;
const droppedStatus = /^(?:withdrawn|dropped|removed|rejected|superseded|deferred|descoped|won['’]?t|out of scope)/i;

export function cellOf({ cells }: Pick<MarkdownBlock, "cells">, header: RegExp): string | undefined {
  return cells?.find((cell) => header.test(cell.header))?.text;
}

export function isScenario({ text, kind }: MarkdownBlock): boolean {
  return (
    kind !== "code" &&
    kind !== "heading" &&
    /\bGiven\b|\bGIVEN\b|^(?:\S+ )?(?:when|given)\b/i.test(text) &&
    givenThen.test(text)
  );
}

/** The id that a block declares, and what follows it. A sentence that merely starts with an id declares nothing. */
export function leadOf(block: MarkdownBlock): { id: string; rest: string } | undefined {
  if (block.kind === "code") return undefined;
  const text =
    block.kind === "row" || block.kind === "heading" ? block.text.replace(/^[\d.]+ (?:— )?/, "") : block.text;
  const [whole, id] = leadingId.exec(text) ?? [];
  if (whole === undefined || id === undefined) return undefined;
  const rest = text.slice(whole.length);
  if (anotherId.test(rest)) return undefined;
  const isSentence = /^,|^ \p{Ll}/u.test(rest);
  const isSetOff = separator.test(rest) || (block.kind !== "paragraph" && !isSentence) || /^ \([^)]*\):/.test(rest);
  const isListed = sectionOf(block) === "requirements" && block.kind === "item";
  const isBold = block.startsBold && (!isSentence || isListed);
  return isSetOff || isBold ? { id, rest: rest.replace(separator, "") } : undefined;
}

/** Each id once, in reading order. Where an id leads several blocks, the one among the requirements declares it. */
export function listDeclarations(blocks: MarkdownBlock[]): { declarations: Declaration[]; repeated: Declaration[] } {
  const chosen = new Map<string, Declaration>();
  const repeated: Declaration[] = [];
  for (const block of blocks) {
    const lead = leadOf(block);
    if (lead === undefined) continue;
    const declaration = declare(block, lead.id, lead.rest);
    const rival = chosen.get(declaration.key);
    if (rival === undefined || standing(block) > standing(rival.block)) chosen.set(declaration.key, declaration);
    else if (sectionOf(block) === "requirements" && !isScenario(block)) repeated.push(declaration);
  }
  return { declarations: [...chosen.values()].sort((a, b) => a.block.line - b.block.line), repeated };
}

function standing(block: MarkdownBlock): number {
  const section = sectionOf(block);
  if (section === "requirements" || section === "nonFunctional" || section === "constraints") return 2;
  return section === undefined ? 1 : 0;
}

function declare(block: MarkdownBlock, id: string, rest: string): Declaration {
  const details = detailsOf(block);
  const body = details.filter((text) => !/^(?:priority|status|depends on|dependencies):/i.test(text));
  const all = [` ${rest}`, ...details].join(" ");
  const isHeaded = block.kind === "heading" || block.depth === 7;
  const title = block.cells ? cellOf(block, titleHeader) : isHeaded ? withoutMarks(` ${rest}`) : undefined;
  const statement = block.cells ? statementOf(block, id) : [isHeaded && body.length > 0 ? "" : rest, ...body].join(" ");
  const states = [cellOf(block, /^(?:status|state)$/), cellOf(block, /^(?:prio|moscow)/)];
  return {
    id,
    key: idKey(id),
    block,
    title: title || undefined,
    text: withoutMarks(` ${statement}`).replace(separator, "") || title || "",
    priority: priorityNamed(cellOf(block, /^(?:prio|moscow)/) ?? "") ?? priorityIn(all) ?? priorityAbove(block),
    dependsOn: dependenciesIn(`${all}. Depends on ${cellOf(block, /^depend/) ?? ""}`),
    dropped:
      block.text.startsWith("~~") ||
      sectionOf(block) === "outOfScope" ||
      states.some((state) => droppedStatus.test(state ?? "")),
  };
}

/** What stands under a declaration, short of other declarations, scenarios and sections. */
function detailsOf(block: MarkdownBlock): string[] {
  const leadsIn = block.kind !== "paragraph" || block.depth === 7 || !block.children.some(leadOf);
  if (!leadsIn) return [];
  return block.children.flatMap((child) => {
    if (leadOf(child) || isScenario(child) || (sectionOpenedBy(child) && descendantsOf(child).length > 0)) return [];
    const text = child.text.replace(/\s+/g, " ");
    return [child.kind === "item" && !/[.:;,!?]$/.test(text) ? `${text};` : text, ...detailsOf(child)];
  });
}

function statementOf({ cells = [] }: MarkdownBlock, id: string): string {
  const texts = cells.flatMap(({ header, text }) => {
    const own = text.includes(id) && leadingId.test(text);
    if (own) return text.replace(leadingId, "").replace(separator, "").trim() || [];
    const isAside = asideHeader.test(header) || titleHeader.test(header) || /^(?:US-?\d+[, ]*)+$/.test(text);
    return isAside ? [] : [text];
  });
  return texts.join(" — ") || (cellOf({ cells }, /^stor/) ?? "");
}

/** Requirements may be sorted under headings such as "Should have". */
function priorityAbove({ parent }: MarkdownBlock): Priority | undefined {
  if (parent === undefined || parent.depth === 1) return undefined;
  // In templates, "(mandatory)" says that the section must be filled in.
  const name = parent.text.replace(/ \(mandatory\)|:$/g, "");
  return priorityNamed(name) ?? priorityIn(name) ?? priorityAbove(parent);
}
