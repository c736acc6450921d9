const headLength = 1500;
const comment = /^\s*(\/\/|\/?\*|#|--|<!--|;|"""|\{\/\*)/;
const saysGenerated = /@generated\b|\b(file|code) (is|was|has been) (auto-?|automatically )generated/i;
const forbidsEdits =
  /\b(do not|don't|never|should not) (manually |be )?(edit|modif|chang|make)|will be (lost|overwritten)/i;

/** The comments that open a file, if they say that a program wrote it. */
export function generatedHeader(text: string): string | undefined {
  const lines = text.slice(0, headLength).split("\n");
  const code = lines.findIndex((line) => line.trim() !== "" && !comment.test(line));
  const header = lines.slice(0, code < 0 ? undefined : code).join("\n");
  return saysGenerated.test(header) || (/generated/i.test(header) && forbidsEdits.test(header)) ? header : undefined;
}
