export interface CodeSymbol {
  name: string;
  /** The line that declares it, without its body. */
  declaration: string;
}

const declarations = [
  /^export (?:default )?(?:async )?(?:abstract )?(?:function\*?|class|const|let|interface|type|enum) ([\w$]+)/,
  /^(?:async )?(?:function|def|class) ([A-Za-z$][\w$]*)/,
  /^(?:module\.)?exports\.([\w$]+) =/,
  /^func (?:\([^)]*\) )?(\w+)/,
  /^pub (?:async )?(?:fn|struct|enum|trait) (\w+)/,
];

/** A file's top-level names, read line by line. It guides a planner, so a miss costs little. */
export function listSymbols(text: string): CodeSymbol[] {
  return text.split("\n").flatMap((whole) => {
    const line = whole.slice(0, 160).trim();
    if (!/^\uFEFF?\w/.test(whole)) return [];
    const name = declarations.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    return name === undefined ? [] : [{ name, declaration: line.replace(/ ?[{:;]$/, "") }];
  });
}

export function mentions(text: string, name: string): boolean {
  return text.split(/[^\p{L}\p{N}_$]+/u).includes(name);
}

/** The names that a text calls as plain functions. */
export function calledIn(text: string): Set<string> {
  return new Set(text.match(/(?<![\w$.])[\w$]+(?=\()/g));
}

export interface MappedFile {
  path: string;
  bytes: number;
  isTest: boolean;
  /** Empty unless the file is source code or a test that was read. */
  text: string;
  symbols: CodeSymbol[];
  /** Whether it is source code so close to the request that its text is worth showing. */
  relevant: boolean;
}

/** The names in a clause such as `a, type B, c as d`, as their module exports them. */
export function namesInClause(clause = ""): string[] {
  return clause.split(",").flatMap((part) => /^(?:type )?([\w$]+)/.exec(part.trim())?.[1] ?? []);
}

/** The text from the first `marker` on, or none. */
export function textFrom(text: string, marker: RegExp): string {
  const start = text.search(marker);
  return start < 0 ? "" : text.slice(start);
}
