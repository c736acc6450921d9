export interface Reference {
  /** From the mission's folder. */
  file: string;
  /** As the template spells it. */
  written: string;
  line: number;
}

/** The content templates that a command template refers to, as `../templates/outline.md`. */
export function listReferences(text: string): Reference[] {
  return text.split("\n").flatMap((line, index) =>
    [...line.matchAll(/(?<![\w./-])\.\.\/(templates\/[\p{L}\p{N}_./-]*[\p{L}\p{N}])/gu)].map(
      ([written, file = ""]) => ({
        file,
        written,
        line: index + 1,
      }),
    ),
  );
}
