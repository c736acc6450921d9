import { plainLine } from "../../formats/plain-text.js";
import { fileTypeOf, isDocument } from "../../languages/file-types.js";
import { languageOf } from "../../languages/index.js";
import type { Problem, Target } from "./reading.js";
import { scanFences } from "./scan-fences.js";

const dotsAreNotCode = ["json", "toml", "style", "braces"];

/** A document's headings are not comments, and its code samples may leave out what they like. */
function proseLines(content: string): string[] {
  const { blocks, tail } = scanFences(content);
  const lines = [...blocks.map(({ lead }) => lead), tail].flatMap((text) => text.split("\n"));
  return lines.filter((line) => !line.startsWith("#"));
}

/** Finds a placeholder for omitted text that the file did not already have. */
export function findElision(content: string, { file, current = "" }: Target, parses: boolean): Problem | undefined {
  const had = new Map<string, number>();
  for (const line of current.split("\n")) had.set(line.trim(), (had.get(line.trim()) ?? 0) + 1);
  const strict = !parses && (languageOf(file)?.lineComment === "//" || dotsAreNotCode.includes(fileTypeOf(file) ?? ""));
  for (const source of isDocument(file) ? proseLines(content) : content.split("\n")) {
    const line = source.trim();
    const left = had.get(line) ?? 0;
    if (left > 0) had.set(line, left - 1);
    else if (isElision(line) || (strict && /^(?:\.{3}|…)[,;]?$|\{ ?(?:\.{3}|…) ?\}[,;]?$/.test(line))) {
      return {
        problem: `The line "${plainLine(line, 100)}" leaves text out, so write out in full everything that it stands for.`,
      };
    }
  }
  return undefined;
}

const maxLength = 240;
const dots = String.raw`(?:\.{3,}|…)`;
const part =
  "(?:code|file|functions?|methods?|class(?:es)?|imports?|exports?|contents?|implementations?|logic|tests?|test cases|cases|lines|module|component|script|config(?:uration)?|settings|styles?|rules|routes?|handlers|fields|properties|sections?|document|readme|body|definitions|dependencies|entries|stuff)";
const same =
  "(?:unchanged|unmodified|untouched|(?:the )?same(?: as (?:before|above|(?:the )?original))?|as (?:before|is|it was|they were)|omitted|elided|truncated|not shown)";
const stays = "(?:(?:remains?|stays?|is|are|left|kept) )";
const ending = `(?: (?:goes |go )?here| below| above| follows| for brevity| continues|,? ${stays}?${same}(?: here| for brevity)?)`;
const others = "(?:existing|previous|original|remaining|other|unchanged)";

/** Each is a whole remark: a longer sentence that only contains these words explains code, and does not replace it. */
const remarks = [
  `(?:the )?(?:rest|remainder) of (?:the |your |this )?(?:\\S+ ){0,2}${part}${ending}?`,
  `(?:the )?(?:rest|remainder|everything else|all else)(?: of (?:\\S+ ){0,2}\\S+)?,? ${stays}?${same}`,
  `(?:all |the |your )?${others} (?:\\S+ ){0,3}${part}${ending}`,
  "(?:your |the )?(?:existing|previous|original|remaining|unchanged) (?:code|contents?|implementation)",
  `(?:\\S+ ){0,3}(?:${part}|\\S+\\(\\)) ${stays}?${same}`,
  `(?:keep|leave) (?:the |all |your )?(?:rest|${others} (?:\\S+ )?${part})(?: of the ${part})?${ending}?`,
  "(?:\\S+ ){0,6}(?:omitted|elided|truncated|removed|skipped) for brevity",
  "(?:unchanged|same as before|no changes(?: (?:needed )?(?:here|below|above))?)",
  `(?:your |the )?(?:code|implementation) (?:goes )?here`,
];
const remark = new RegExp(`^(?:${remarks.join("|")})$`, "i");
const dotted = new RegExp(`^${dots}|${dots}$`);
const hint = new RegExp(
  `^(?:the |all |your )?(?:${others}|rest of|more|same|keep)\\b.*\\b${part}\\b|^(?:the )?(?:rest(?: of .*)?|etc|and so on|snip|${same})$|\\b(?:unchanged|as before)$`,
  "i",
);
const commentStart = /(?:^|[\s{;,])(?:\/\/+|\/\*+|#+|<!--|--|\(\*)|^(?:;+|%+|"""|'''|REM )/g;

function commentIn(line: string): { text: string; alone: boolean } | undefined {
  for (const match of line.matchAll(commentStart)) {
    const before = line.slice(0, match.index);
    if (/["'`]/.test(before.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g, ""))) continue;
    const text = line.slice(match.index + match[0].length).replace(/(?:\*\/|-->|\*\)|"""|'''|#\}).*/, "");
    return { text, alone: before === "" || (/\{ ?$/.test(before + match[0].charAt(0)) && /\*\/ ?\}/.test(line)) };
  }
  return undefined;
}

function saysOmitted(text: string): boolean {
  const inner = text.replace(/^[\s([<*_-]+|[\s\]>*_-]+$|(?<!\()\)\s*$/g, "");
  const words = inner
    .replace(/\.{3,}|…|[[\]]|\((?!\))|(?<!\()\)|[.,:;!]$/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  if (dotted.test(inner)) return words === "" || remark.test(words) || hint.test(words);
  return remark.test(words);
}

/** Whether a line stands in for code that was left out, in any comment style. A lone `...` may be Python, and is not. */
export function isElision(source: string): boolean {
  const line = source.trim();
  if (line.length > maxLength) return false;
  const comment = commentIn(line);
  if (comment) {
    // After code, a short remark such as "unchanged" describes that code.
    const describesCode =
      !comment.alone && !/^(?:pass|\.\.\.)\s/.test(line) && !/\b(?:rest of|existing|brevity)\b/i.test(comment.text);
    return !describesCode && saysOmitted(comment.text);
  }
  const setApart = /^(?:\.{3}|…)(?: |\(|\w+ [a-z])|^[*_]?[[(<].* .*[\])>][*_]?$|[a-z] ?(?:\.{3}|…)$/.test(line);
  return setApart && /\w \w|\.{3} \w+ \.{3}/.test(line) && saysOmitted(line);
}
