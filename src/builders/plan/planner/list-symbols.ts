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
