export interface NamedImport {
  module: string;
  /** As the module exports them. */
  names: string[];
}

const script =
  /\b(?:import|export)\s(?:type )?(?:[\w$]{1,80},? ?|\* (?:as [\w$]{1,80} )?)?(?:\{([^{}]{0,2000})\})? ?from ["']([^"'\s]{1,200})["']|(?:\{([^{}]{0,500})\} = )?\b(?:require\(|import[ (])["']([^"'\s]{1,200})["']/g;
const python =
  /(?<![\w$])from ([\w.]{1,200}) import (?:\(([^()]{0,2000})\)|(\*|\w{1,80}(?: as \w{1,80})?(?:, ?\w{1,80}(?: as \w{1,80})?\b(?! \w)){0,40}))|(?:^[ \t]{0,40}|`)import ([\w.]{1,200})(?: as \w{1,80})?(?=\r?$|`)/gm;

/** The import statements in a text, in the language of `file`. No parser would do: a plan quotes them amid prose. */
export function findImports(file: string, text: string): NamedImport[] {
  const pattern = file.endsWith(".py") ? python : /\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(file) ? script : undefined;
  if (pattern === undefined) return [];
  return [...text.matchAll(pattern)].map(([, first, second, third, fourth]) => ({
    module: (pattern === python ? first : second) ?? fourth ?? "",
    names: ((pattern === python ? second : first) ?? third ?? "")
      .split(",")
      .flatMap((clause) => /^(?:type )?([\w$]+)/.exec(clause.trim())?.[1] ?? []),
  }));
}
