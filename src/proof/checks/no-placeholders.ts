import type { Check } from "../../formats/verdict.js";
import { isCode, isTestFile } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import type { Evidence } from "../evidence.js";
import type { Failure } from "../judgement.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";

export const noPlaceholders: ProofCheck = { judge: judgeNoPlaceholders, blame: blamePlaceholders };

function judgeNoPlaceholders({ changes }: Evidence): Check {
  const found = findPlaceholders(changes);
  const describe = (doubtful: boolean, advice: string) =>
    found
      .filter((one) => one.mayBeMeant === doubtful)
      .map(({ file, line, text }) => ({ file, line, message: `${file}:${line} \`${text}\` ${advice}` }));
  return conclude("no_placeholders", {
    faults: describe(false, "stands in for code; write the code"),
    concerns: describe(true, "may stand in for code; see whether it is meant"),
    otherwise: "the change adds no stub or elision",
  });
}

interface Placeholder {
  file: string;
  line: number;
  text: string;
  /** An abstract method, or one unsupported case of working code. */
  mayBeMeant: boolean;
}

const maxLineLength = 400;

const unfinished = /not[ _]?(yet )?implemented|unimplemented|\btodo\b|implement (me|this)/i;
const raises = /(?:^|[{:;)]\s*|=>\s*)(?:throw\b|raise\b|panic!?\(|(?:todo|unimplemented)!\()/;
const comment = /^(?:\/\/+|#+|\{?\/\*+)\s*(.*)$/;
const elisions = [
  /^(?:\.{3}|…)\s*\(?(?:the )?(?:rest|existing|remaining|previous|other|same|unchanged)\b/i,
  /^\(?(?:the )?(?:rest of|existing|remaining|previous) (?:the )?(?:code|file|implementation|methods|functions|class)\s*(?:\.{3}|…|(?:is |remains? |stays? |goes )?(?:unchanged|the same|here|as before|omitted))/i,
  /^(?:(?:add|write|put|insert) )?(?:your )?(?:code|implementation|logic) (?:goes )?here\W*$/i,
];
const promise = /^(?:todo|fixme)\W+implement\b/i;
const excuse = /abstract|subclass|overrid|^(?:\} )?(?:if|elif|else|case|default|except)\b|=> (?:todo|unimplemented)!/i;

/** Stubs and elisions on the lines that the change adds to source code. */
export function findPlaceholders(changes: readonly Change[]): Placeholder[] {
  const sources = changes.filter(({ file }) => isCode(file) && !isTestFile(file));
  const moved = linePool(sources.flatMap(({ status, before = "" }) => (status === "deleted" ? before : [])).join("\n"));
  return sources.flatMap(({ file, status, before = "", after }) => {
    if (after === undefined) return [];
    const takeOld = status === "added" ? moved : linePool(before);
    const lines = after.split("\n");
    return lines.flatMap((raw, index) => {
      const text = raw.trim();
      if (text.length > maxLineLength || takeOld(text)) return [];
      const kind = kindOf(text, lines.slice(Math.max(index - 8, 0), index), lines[index + 1] ?? "");
      return kind ? { file, line: index + 1, text, mayBeMeant: kind === "doubtful" } : [];
    });
  });
}

/** Gives each line of a text away once. A line that a formatter respelt is the same line. */
function linePool(text: string): (line: string) => boolean {
  const keyOf = (line: string) => line.replace(/[\s;"'`]/g, "");
  const left = new Map<string, number>();
  for (const key of text.split("\n").map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return (line) => {
    const count = left.get(keyOf(line)) ?? 0;
    left.set(keyOf(line), count - 1);
    return count > 0;
  };
}

function kindOf(text: string, above: string[], below: string): "certain" | "doubtful" | undefined {
  const remark = comment.exec(text)?.[1];
  if (remark !== undefined) {
    if (elisions.some((pattern) => pattern.test(remark))) return "certain";
    return promise.test(remark) ? "doubtful" : undefined;
  }
  const code = text.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, '""');
  const statement = text.endsWith("(") ? text + below.trim() : text;
  if (!raises.test(code) || /\b501\b/.test(statement)) return undefined;
  // A to-do application's "Todo not found" is an error like any other.
  if (!unfinished.test(statement.replace(/(?<!["'`])\btodo\b(?!!)|todo (?=[a-z$#{])(?!implement)/gi, "")))
    return undefined;
  const opener = above.findLast((line) => line.trim() !== "")?.trim() ?? "";
  const header = above.findLast((line) => /^\s*(async )?def /.test(line)) ?? "";
  const isPythonMethod = /^\s+(async )?def /.test(header) && text.includes("NotImplementedError");
  const isAbstract = /@abstract|\b(abstract )?class (Base|Abstract)/.test(above.join("\n"));
  return isPythonMethod || isAbstract || excuse.test(statement) || excuse.test(opener) ? "doubtful" : "certain";
}

function blamePlaceholders({ changes }: Evidence): Failure[] {
  return findPlaceholders(changes)
    .filter(({ mayBeMeant }) => !mayBeMeant)
    .map(({ file, line, text }) => ({
      kind: "code",
      files: [file],
      output: `${file}:${line} is a placeholder. Write the code that it stands for: ${text}`,
    }));
}
