import { stemmer } from "stemmer";

/** Words of English, of specs and of programming languages that say nothing of what a file is about. */
const empty = new Set(
  `a about add after all also an and any are as at be been before but by can class const criteria def do does each else
  export false file for from function get given has have if import in instead into is it its js let like make me more
  must my new no not now of on one only or our out please py return returns self should so src than that the their them
  then there these they this to true ts up us use want was we were what when where which while will with would you`.split(
    /\s+/,
  ),
);

export const identifiers = /[\p{L}\p{N}_$]{2,80}/gu;

/** The stems in a text, with identifiers split: `parseHTTPHeaders` gives `pars`, `http` and `header`. */
export function termsOf(text: string): string[] {
  const words = text.match(/\p{Lu}?\p{Ll}{1,40}|\p{Lu}{1,40}(?!\p{Ll})|\p{Lo}{1,2}/gu) ?? [];
  return words
    .map((word) => word.toLowerCase())
    .filter((word) => word.length > 1 && !empty.has(word))
    .map(stemmer);
}
