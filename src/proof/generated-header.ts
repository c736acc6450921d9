const headLength = 1500;
/** A block may be cut off at the head's end. A long docstring is prose about the code. */
const blockComment = String.raw`/\*[^]*?(?:\*/\}?|$)|<!--[^]*?(?:-->|$)|"""[^]{0,300}?"""`;
const prologue = String.raw`<\?php|<\?xml[^>]*>|["']use \w+["']`;
const opening = new RegExp(String.raw`^(?:\s|\{?(?:${blockComment})|${prologue}|(?://|#|--|;)[^\n]*)*`);
const saysGenerated = /@generated\b|\b(file|code) (is|was|has been) (auto-?|automatically )generated/i;
const forbidsEdits =
  /\b(do not|don't|never|should not) (manually |be )?(edit|modif|chang|make)|will be (lost|overwritten)/i;

/** The comments that open a file, if they say that a program wrote it. */
export function generatedHeader(text: string): string | undefined {
  const [header = ""] = opening.exec(text.slice(0, headLength)) ?? [];
  return saysGenerated.test(header) || (/generated/i.test(header) && forbidsEdits.test(header)) ? header : undefined;
}
