// Examples as people write them in docstrings, comments and requests: `half(4) == 2`, `half(4) // 2`, or a doctest.

/** Both are source text, and neither has been parsed yet. */
export interface Example {
  call: string;
  stated?: string;
}

const longestLine = 1000;
const text = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const arrow = String.raw`={1,3}>?|-{1,2}>|[→⇒➞]|(?:(?:should|must|will) )?(?:returns?|gives?|equals?|is|be)\b:?`;
const beforeResult = new RegExp(String.raw`^[\`;]?\s*(?:(?:#|//)\s*(?:${arrow})?|${arrow})\s*\`?`, "i");
/** Anything else would make the value part of something longer, as in `2 * n` or `3 times as many`. */
const afterResult = /^`?\s*(?:$|[#;]|\/\/|\*\/|\.(?![\w.])|, *[a-z`]|(?:and|because|since)\b)/;
const inExpression = /(?:[\w)\]] *[-+*/%]|\bnot|!) *$/;
/** A report of a bug states the wrong result, in the same words. */
const wrongly = {
  before: /\b(?:actual(?:ly)?|before|bug|currently|fix|incorrectly|now|observed|today|wrong(?:ly)?)\b/i,
  after: /\b(?:bug|but|expected|instead|not|rather|should|wrong)\b/i,
};

/** Each call of one of these functions in prose, with the result that the prose gives it, if any. */
export function findExamples(prose: string, names: readonly string[]): Example[] {
  const lines = prose.split(/\r?\n/).filter(({ length }) => length <= longestLine);
  const firstSetUp = lines.findIndex((line, row) => setsUp(line, lines[row + 1]));
  return lines.flatMap((line, row) =>
    [...line.matchAll(/(?<![\w$.])(?:[\w$]+\.)*([\w$]+)(?=\()/g)].flatMap(({ 0: path, 1: name = "", index }) => {
      const given = names.includes(name) ? leadingValue(line.slice(index + path.length)) : undefined;
      if (given === undefined) return [];
      const [before, after] = [line.slice(0, index), line.slice(index + path.length + given.length)];
      const isDoctest = before.trim() === ">>>" && after.trim() === "";
      const stated = isDoctest ? printed(lines[row + 1]) : resultIn(before, after);
      return { call: name + given, stated: firstSetUp >= 0 && firstSetUp <= row ? undefined : stated };
    }),
  );
}

/** A doctest's statement, on which those after it may depend. */
function setsUp(line: string, next = ""): boolean {
  return /^\s*>>> (?!import |from |.* ==)/.test(line) && /^\s*(?:>>>|\.\.\.|$)/.test(next);
}

function printed(line = ""): string | undefined {
  const value = leadingValue(line.trim());
  return value === line.trim() ? value : undefined;
}

function resultIn(before: string, after: string): string | undefined {
  const lead = beforeResult.exec(after)?.[0];
  const value = lead === undefined ? undefined : leadingValue(after.slice(lead.length));
  if (lead === undefined || value === undefined || inExpression.test(before)) return undefined;
  const rest = after.slice(lead.length + value.length);
  const isReport = !/should|must|will/i.test(lead) && (wrongly.before.test(before) || wrongly.after.test(rest));
  return afterResult.test(rest) && !isReport ? value : undefined;
}

/** The string, number, word or bracketed whole that the line starts with. */
function leadingValue(line: string): string | undefined {
  if (!/^[([{]/.test(line)) return new RegExp(String.raw`^(?:${text}|-?\w+(?:\.\d+)?)`).exec(line)?.[0];
  let depth = 0;
  for (const { 0: part, index } of line.matchAll(new RegExp(String.raw`${text}|[()[\]{}]`, "g"))) {
    if (part.length === 1) depth += "([{".includes(part) ? 1 : -1;
    if (depth === 0) return line.slice(0, index + 1);
  }
  return undefined;
}
