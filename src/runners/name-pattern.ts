/** Well below what one word of a command line can hold. */
const longestPattern = 60_000;
const sign = "[^0-9A-Za-z_]";

/**
 * A regular expression for any of these names, each given in its parts. Signs match any signs, so that it needs no
 * escaping for JavaScript, Go or a shell. Undefined where it would not fit a command line.
 */
export function namePattern(names: readonly (readonly string[])[] | undefined): string | undefined {
  const choices = new Set(names?.map((parts) => (parts.join(" ").match(/\w+/g) ?? []).join(`${sign}+`)));
  const pattern = `^${sign}*(${[...choices].join("|")})${sign}*$`;
  return choices.size > 0 && pattern.length <= longestPattern ? pattern : undefined;
}
