import { declares } from "../../../engine/choose-excerpts.js";
import { isDocument } from "../../../models/syntax/language-of.js";
import { calledIn, mentions } from "./called-in.js";
import type { Source } from "./mend-outline.js";
import { namedNewSources } from "./named-sources.js";
import type { Planning } from "./planning.js";

/**
 * The sprint's own words outrank the planner's. Where it spells out a new function that its criteria call, a plan of
 * one file gets that function, in the new file that the sprint names. Else tests of `concat` could prove `concatenate`.
 */
export function followSprint(planning: Planning, sources: Source[]): Source[] {
  const [source, ...others] = sources.filter(({ path }) => !isDocument(path));
  const stated = statedFunctions(planning);
  if (source === undefined || others.length > 0 || stated.size === 0) return sources;

  const [named, ...alsoNamed] = namedNewSources(planning);
  const path = named !== undefined && alsoNamed.length === 0 ? named : source.path;
  const strayed = path !== source.path || [...stated.keys()].some((name) => !source.names.includes(name));
  const planned = source.names
    .map((name, index) => [name, source.signatures[index] ?? name] as const)
    .filter(([name]) => !strayed || mentions(planning.task, name));
  const exported = new Map([...planned, ...stated]);
  const task = strayed ? planning.sprint.description : source.task;
  const followed = { path, names: [...exported.keys()], signatures: [...exported.values()], task };
  return sources.map((other) => (other === source ? followed : other));
}

/** Signatures by name: the functions that the description writes with their parameters, and no file has yet. */
export function statedFunctions({ sprint, files }: Planning): Map<string, string> {
  const known = new Set([...files.values()].flatMap(({ symbols }) => symbols.map(({ name }) => name)));
  const checked = calledIn(sprint.criteria.flatMap(({ text, method }) => (method === "test" ? text : [])).join("\n"));
  const isMethod = (name: string): boolean =>
    [...files.values()].some(({ isTest, text }) => !isTest && declares(text, name));
  const stated = new Map<string, string>();
  for (const [signature, name = ""] of sprint.description.matchAll(/(?<![\w$.])([\w$]+)\([^()\n]{0,200}\)/g)) {
    if (checked.has(name) && !known.has(name) && !stated.has(name) && !builtIn.has(name) && !isMethod(name))
      stated.set(name, signature);
  }
  return stated;
}

/** What a sentence may call in passing. */
const builtIn = new Set(
  "len str int float list set dict tuple abs min max sum sorted round range String Number Date Error".split(" "),
);
