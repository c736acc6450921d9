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
