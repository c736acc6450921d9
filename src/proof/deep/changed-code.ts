import { diffArrays } from "diff";
import { isMigration } from "../../environment/services/migrations.js";
import { fingerprint } from "../../languages/emptiness.js";
import {
  before,
  type Grammar,
  insertAt,
  type Node,
  nameOfFunction,
  replacing,
  returnAtOnce,
  returnedBy,
  type Splice,
  statementsOf,
  withTree,
} from "../../languages/grammar.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import { addedBranches, type Branch, listBareBranches, listBranches } from "./branches.js";

/** A source file with lines that the change adds. */
export interface Source {
  file: string;
  text: string;
  grammar: Grammar;
  /** Counted from 1. A line that only moved or was indented anew is none. */
  added: ReadonlySet<number>;
  /** The names of its functions before the change. */
  had: ReadonlySet<string>;
  /** Fingerprints of every changed file's functions before the change. */
  known: ReadonlySet<string>;
  /** The branches that the change adds to it. */
  branches: readonly Branch[];
}

export interface ChangedFunction {
  file: string;
  name: string;
  line: number;
  isNew: boolean;
  /** The function that it lies in. */
  outer?: ChangedFunction;
  entry: Probe;
  /** One for each statement with an added line and for each added branch, the outer before the inner. */
  probes: Probe[];
  /** It is made to return at once, the emptiest value first. */
  hollow: Mutant[];
  lineMutants: Mutant[];
}

/** Added code that leaves a mark when a statement runs. */
export interface Probe {
  /** The added lines that belong to the statement. */
  lines: number[];
  /** It holds `markSlot` where the mark's path goes. */
  open: Splice;
  close?: Splice;
  /** The added branch that starts here. */
  branch?: Branch;
}

export interface Mutant {
  file: string;
  line: number;
  /** Ends the sentence "With …, every test still passes". */
  says: string;
  splices: Splice[];
  /** It matters only if this has been reached. */
  probe: Probe;
}

export const markSlot = "SPECPROOF_MARK";

const largestSource = 512 * 1024;
const untestedByCustom =
  /^(?!(.*\/)?(src|lib)\/)(.*\/)?(_?examples?|docs?|bench(es|marks?)?|fuzz(er)?|scripts|vendor|dist|migrations)\/|\.(d|min|config|pb|gen)\.\w+$|^(build\.rs|setup\.py|noxfile\.py)$/;

/** The changed files that hold code in a language that we can parse, leaving out tests and what is seldom tested. */
export async function listSources(
  changes: readonly Change[],
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<Source[]> {
  const known = new Set<string>();
  const sources: Omit<Source, "branches">[] = [];
  const [oldBranches, newBranches]: [Branch[], Branch[]] = [[], []];
  for (const { file, before: old = "", after: text = "" } of changes) {
    const language = languageOf(file);
    const grammar = language?.grammar;
    const isSuite = isTestFile(file) || (suiteFiles.has(file) && !language?.tests.inline?.(text).some(Boolean));
    if (
      !grammar ||
      isSuite ||
      untestedByCustom.test(file) ||
      isMigration(file) ||
      Math.max(old.length, text.length) > largestSource
    )
      continue;
    const had = new Set<string>();
    await withTree(grammar, file, old, (root) => {
      for (const fn of root.descendantsOfType(grammar.functions)) {
        had.add(labelOf(fn));
        known.add(printOf(fn));
      }
      oldBranches.push(...listBranches(grammar, file, root));
    });
    await withTree(grammar, file, text, (root) => newBranches.push(...listBranches(grammar, file, root)));
    const added = addedLines(old, text);
    if (added.size > 0) sources.push({ file, text, grammar, added, had, known });
  }
  const isOnAddedLine = ({ file, line }: Branch): boolean =>
    sources.some((one) => one.file === file && one.added.has(line));
  const branches = addedBranches(oldBranches, newBranches, isOnAddedLine);
  return sources.map((source) => ({ ...source, branches: branches.filter(({ file }) => file === source.file) }));
}

/** A handler that no function holds has no name, and is known by what it is given to: `app.get("/notes", …)`. */
function labelOf(fn: Node): string {
  const [name, call] = [nameOfFunction(fn), fn.parent?.parent];
  const topic = fn.parent?.type === "arguments" ? fn.parent.firstNamedChild : undefined;
  if (name || !call || topic?.type !== "string") return name;
  for (let outer = call.parent; outer; outer = outer.parent) if (/function|method/.test(outer.type)) return "";
  return `${call.childForFieldName("function")?.text.replace(/.*\)\s*/s, "")}(${topic.text}, …)`;
}

const printOf = (fn: Node): string => fingerprint(nameOfFunction(fn), fn.text);

/** A change too large to align quickly is compared line by line, whatever the order. */
export function addedLines(old: string, text: string): Set<number> {
  const [was = [], now = []] = [old, text].map((one) => one.split("\n").map((line) => line.trim()));
  const parts = diffArrays(was, now, { maxEditLength: 2000 });
  const had = new Set(was);
  const isAdded = parts
    ? parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => added)))
    : now.map((line) => !had.has(line));
  return new Set(now.flatMap((line, at) => (isAdded[at] && /^(?!\/[/*]|\*[ /]|#(?!\[)).*\w/.test(line) ? at + 1 : [])));
}

export const lineOf = (node: Node): number => node.startPosition.row + 1;

function linesOf(node: Node): number[] {
  return Array.from({ length: node.endPosition.row - node.startPosition.row + 1 }, (_, at) => lineOf(node) + at);
}

/** What the tests' own text suggests is worth trying. */
export interface Hints {
  /** They look at types or at mere presence. */
  loose: boolean;
  /** They allow this function's result a tolerance. */
  tolerates(name: string): boolean;
}

/** The named functions in which the change adds a line, each with its probes and mutants. */
export function listFunctions(source: Source, root: Node, hints: Hints): ChangedFunction[] {
  const { file, grammar, added, had, known, branches } = source;
  const found = new Map<number, ChangedFunction>();
  const ownerOf = (node: Node | null): Node | null =>
    node && (grammar.functions.includes(node.type) && labelOf(node) ? node : ownerOf(node.parent));

  for (const fn of root.descendantsOfType(grammar.functions)) {
    const [name, body] = [labelOf(fn), fn.childForFieldName("body")];
    if (!name || !body || !linesOf(fn).some((line) => added.has(line))) continue;
    if (known.has(printOf(fn)) || fn.hasError || grammar.isExempt?.(fn, file)) continue;
    const blocks = body.descendantsOfType(grammar.blocks).filter((block) => ownerOf(block)?.id === fn.id);
    const isExpression = !/block|_body$/.test(body.type);
    const statements = [...(isExpression ? [body] : []), ...blocks.flatMap((block) => statementsOf(grammar, block))];
    const [first] = statements;
    if (!first) continue;

    // Blocks come outermost first, so a line ends up with its innermost statement.
    const byLine = new Map(statements.flatMap((node) => linesOf(node).map((line) => [line, node] as const)));
    const bare = listBareBranches(grammar, body).filter((node) => ownerOf(node)?.id === fn.id);
    const probes = new Map<Node, Probe>();
    const probeOf = (node: Node): Probe => {
      const probe =
        probes.get(node) ?? probeFor(grammar, node, bare.includes(node) || (isExpression && node === first));
      probes.set(node, probe);
      return probe;
    };
    const entry = probeOf(first);
    for (const [line, node] of byLine) if (added.has(line)) probeOf(node).lines.push(line);
    for (const branch of branches) {
      const node = [...bare, ...statements].find(({ startIndex }) => startIndex === branch.start);
      if (node) probeOf(node).branch = branch;
    }
    const isNew = !had.has(name);
    if (!isNew && [...probes.values()].every(({ lines }) => lines.length === 0)) continue;

    const place = { file, line: lineOf(fn), probe: entry };
    const onlyTalks = statements.every(({ text }) => talk.test(text));
    found.set(fn.id, {
      ...{ file, name, line: place.line, isNew, entry },
      probes: [...probes]
        .sort(([a], [b]) => a.startIndex - b.startIndex || b.endIndex - a.endIndex)
        .map(([, one]) => one),
      outer: found.get(ownerOf(fn.parent)?.id ?? -1),
      hollow: onlyTalks ? [] : hollowMutants(grammar, fn, first, hints).map((mutant) => ({ ...place, ...mutant })),
      lineMutants: mutateLines(source, body, (node) => {
        const statement = ownerOf(node)?.id === fn.id ? byLine.get(lineOf(node)) : undefined;
        return statement && !talk.test(statement.text) ? probes.get(statement) : undefined;
      }),
    });
  }
  return [...found.values()];
}

function probeFor(grammar: Grammar, node: Node, isBare: boolean): Probe {
  const probe = grammar.probe(markSlot);
  const around = isBare ? grammar.enclose?.(node, probe) : undefined;
  if (!around) return { lines: [], open: before(grammar, node, probe) };
  return { lines: [], open: insertAt(node.startIndex, around[0]), close: insertAt(node.endIndex, around[1]) };
}

/** A statement that logs, or words an error. Nobody should have to test that. */
const talk =
  /^(?:throw|raise|assert|debug_assert)\b|^[\w.:]*?\b(?:console|log(?:ger|ging)?|LOG(?:GER)?|warnings|tracing|debug|e?print(?:ln|f)?|Print(?:ln|f)|panic|warn|info|trace)\b|^return\b.*\b(?:Errorf|errors\.New)\(/;

function hollowMutants(grammar: Grammar, fn: Node, first: Node, hints: Hints): Pick<Mutant, "says" | "splices">[] {
  const name = labelOf(fn);
  const values = grammar.neutralValues(fn, hints.loose);
  // It does no more than that already.
  const isAll = (value: string): boolean => first.text.replace(/^return\b|;$/g, "").trim() === value;
  const mutants = values.some(isAll)
    ? []
    : values.flatMap((value) => {
        const splice = returnAtOnce(grammar, fn, value);
        return splice
          ? { says: value ? `\`${name}\` returning \`${value}\` at once` : `\`${name}\` emptied`, splices: [splice] }
          : [];
      });
  const results = returnedBy(grammar, fn);
  if (
    !hints.tolerates(name) ||
    results.length === 0 ||
    !grammar.neutralValues(fn, true).some((value) => /^0/.test(value))
  )
    return mutants;
  const splices = results.map((node) => replacing(node, `(${node.text}) * 1.1`));
  return [...mutants, { says: `the result of \`${name}\` a tenth higher`, splices }];
}

const opposites = new Map(
  ["=== !==", "== !=", "< >=", "> <=", "&& ||", "and or", "+ -", "* /", "+= -=", "true false", "True False"].flatMap(
    (pair) => {
      const [one = "", other = ""] = pair.split(" ");
      return [[one, other] as const, [other, one] as const];
    },
  ),
);

/** One for each added line that has an operator or a truth value, turned into its opposite. */
function mutateLines({ file, text, added }: Source, body: Node, probeAt: (node: Node) => Probe | undefined): Mutant[] {
  const lines = text.split("\n");
  const mutants = new Map<number, Mutant>();
  for (const node of body.descendantsOfType([...opposites.keys()])) {
    const [line, opposite, parent] = [lineOf(node), opposites.get(node.text), node.parent];
    if (!added.has(line) || mutants.has(line) || !opposite || !parent) continue;
    const isOperator = /binary|comparison|boolean_operator|augmented|assignment|compound/.test(parent.type);
    const joinsText = node.text.startsWith("+") && /["'`]/.test(parent.text);
    const probe = (isOperator || /^[a-z]{4,5}$/i.test(node.text)) && !joinsText ? probeAt(node) : undefined;
    if (!probe) continue;
    const { column } = node.startPosition;
    const source = lines[line - 1] ?? "";
    const mutated = (source.slice(0, column) + opposite + source.slice(column + node.text.length)).trim();
    mutants.set(line, {
      file,
      line,
      says: `line ${line} as \`${mutated.slice(0, 120)}\``,
      splices: [replacing(node, opposite)],
      probe,
    });
  }
  return [...mutants.values()];
}
