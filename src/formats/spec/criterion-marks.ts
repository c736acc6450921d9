/** What may judge a criterion in place of a test of its own. `suite` is the test gate as a whole. */
export const otherMethods = ["manual", "suite", "typecheck", "lint", "build"] as const;

/** The kinds of test that a criterion may ask for. */
export const testKinds = ["unit-test", "api-check", "playwright"] as const;

/** Marks stand in a criterion's own words, so they follow it through spec.md, the PlanSpec and any tool that rewrites one. */
export interface Marks {
  verify?: (typeof otherMethods)[number];
  testKind?: (typeof testKinds)[number];
  /** It is true of the old code too, so its tests only have to hold. */
  preservesBehaviour?: boolean;
  /** Its id in the tool where it was written. */
  source?: string;
}

const verifyMark = new RegExp(` ?\`?\\(verify: ?(${[...otherMethods, ...testKinds].join("|")})\\)\`?`, "gi");
const preservesMark = / ?`?\(preserves behaviou?r\)`?/gi;
const sourceMark = / ?\(source: ([^()]{1,400})\)(?=$| \((?:verify|preserves))/;

export function marksOf(text: string): Marks {
  const named = [...text.matchAll(verifyMark)].at(-1)?.[1]?.toLowerCase();
  return {
    verify: otherMethods.find((method) => method === named),
    testKind: testKinds.find((kind) => kind === named),
    preservesBehaviour: text.search(preservesMark) >= 0,
    source: sourceMark.exec(text)?.[1],
  };
}

export function unmarked(text: string): string {
  return text.replace(sourceMark, "").replace(verifyMark, "").replace(preservesMark, "");
}

export function withSource(text: string, id: string): string {
  return `${text} (source: ${id.replaceAll("(", "[").replaceAll(")", "]").slice(0, 400)})`;
}

/** Adds the marks that the text does not have yet. */
export function marked(text: string, { verify, testKind, preservesBehaviour }: Marks): string {
  const how = testKind ?? verify;
  const own = marksOf(text);
  return [
    text,
    how && !own.verify && !own.testKind && `(verify: ${how})`,
    preservesBehaviour && !own.preservesBehaviour && "(preserves behaviour)",
  ]
    .filter(Boolean)
    .join(" ");
}

const aboutDocs =
  /^(?:(?:the|a|an|its) )?`?(?:[\w./-]*(?:readme|changelog)(?:\.\w+)?|docs?\/[\w./-]+|docs|documentation|docstrings?|jsdoc)`? (?!command|option|flag|generator|function|parser)/i;
const aboutSuite =
  /^(?:all )?(?:of )?(?:the )?(?:existing|old|current) (?:\w+ )?(?:tests|test suite) (?:\w+ ){0,3}pass(?:es|ing)?(?: unchanged| unmodified)?\.?$/i;

/** For a drafter that left the mark off. Only plain cases: the docs, or the old tests, are the sentence's subject. */
export function evidentMethod(text: string): Marks["verify"] {
  const words = unmarked(text).trim();
  if (aboutSuite.test(words)) return "suite";
  return aboutDocs.test(words) ? "manual" : undefined;
}

const praise =
  "good|great|nice|fine|ok|okay|clean|fast|quick|correct|acceptable|readable|maintainable|intuitive|simple|elegant|" +
  "robust|reliable|secure|scalable|efficient|performant|user[- ]friendly|easy to \\w+|well[- ]\\w+|high[- ]quality";
const manner = "correctly|properly|well|fine|smoothly|as (expected|intended)";
const endsInPraise = new RegExp(
  `\\b(works?|(works?|functions?|behaves?|performs?|runs?) (${manner})|` +
    `(is|are|be|looks?|feels?) (very )?(${praise})( and (${praise}))?( enough)?)[.!]?$`,
  "i",
);
const concrete = /[\d"'`(]|\b(when|given|if|after|then|returns?)\b/i;

/** False only for plain cases: a short verdict, such as "The code is clean", with no situation and no measure. */
export function isTestable(criterion: string): boolean {
  const claim = criterion.replace(/^AC\d+:/, "").trim();
  return claim !== "" && (claim.length > 100 || concrete.test(claim) || !endsInPraise.test(claim));
}
